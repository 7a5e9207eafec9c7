"""Classify a column by its heading. A heading that is not listed has the role "unknown"."""

import re

from ..titles import split_normalised_words
from .cells import YEAR_SUFFIX

PERSON_ROLES = ("user", "nickname", "name", "email")

# Matching ignores case, diacritics and spaces. Within a role, an earlier heading has priority.
_HEADINGS_BY_ROLE = {
    "user": """user customer cust viewer reviewer rater person student member respondent participant
        critic reader uid who benutzer nutzer teilnehmer utilisateur usuario utente gebruiker
        пользователь пользователя зритель участник студент кто 用户 用户名 用戶 观众 学生""",
    "nickname": """nickname yournickname nick alias pseudonym name1 name2 spitzname pseudo apodo
        ник никнейм псевдоним 昵称 暱稱""",
    "name": """name fullname yourname whatisyourname whatsyourname studentname nombre nome naam
        firstname lastname surname vorname nachname prenom nom имя вашеимя фио фамилия 姓名 名字""",
    "email": """email emailaddress youremail username emailadresse adresseemail correoelectronico
        почта электроннаяпочта адресэлектроннойпочты 邮箱 电子邮件 电子邮件地址""",
    "item": """title movietitle filmtitle moviename filmname itemname название названиефильма 片名
        电影名 电影名称 名称 标题 titel titre titulo titolo item movie film iid product asin book
        isbn song game anime pelicula filme фильм фильма книга товар 电影 電影 影片 物品 商品""",
    "own_rating": """yourrating myrating yourated myscore yourscore rating10 мояоценка вашаоценка
        我的评分 个人评分""",
    "rating": """userrating rating ratings bookrating stars starrating score rate grade overall
        bewertung sterne nota voto valoracion puntuacion calificacion beoordeling note value
        оценка рейтинг балл баллы 评分 評分 打分 分数 星级""",
    "time": """watcheddate daterated ratedat timestamp completiontime date time datetime starttime
        unixreviewtime lastmodifiedtime submittedat createdat zeitstempel datum horodateur fecha
        marcatemporal отметкавремени дата время 时间戳记 时间戳 提交时间 时间 日期""",
    "year": "year releaseyear jahr annee ano anno год годвыпуска 年份",
    "id": "id no nr number index row responseid studentnumber tmdbid imdbid номер 序号 编号 学号",
    "metadata": """age yourage gender class group semester yearofstudy yearofbirth birthyear
        studyyear schoolyear language count quizfeedback comment comments notes review genre genres
        tags type director directors author country runtime rank votes url link position
        rewatch const imdbrating numvotes originaltitle titletype letterboxduri возраст пол группа
        курс жанр режиссер комментарий 年龄 性别 班级 类型 导演 评论 短评 备注""",
}
_ROLE_AND_PRIORITY = {
    "".join(split_normalised_words(heading)): (role, priority)
    for role, headings in _HEADINGS_BY_ROLE.items()
    for priority, heading in enumerate(headings.split())
}
_NICKNAME = re.compile(r"(?i)nickname|никнейм|псевдоним|昵称")
# A form's questions about the respondent, and the score columns of a quiz.
_METADATA_QUESTION = re.compile(
    r"(?i)(how (many|often|old)|(what|which) (year|age))\b.*\b(you|your)\b|"
    r"what( is|['’]s) your (age|year)\b|(points|feedback) - "
)
# Matches "Class average" but not "Total Recall". Each group is named after a pandas aggregation.
_SUMMARY_LABEL = re.compile(
    r"(?:grand|class|group|overall|row|film)?"
    r"(?:(?P<sum>totals?|sum|итого|всего|合计|总计|总分)|(?P<median>median)|(?P<count>count)|"
    r"(?P<mean>average|avg|mean|средн(?:ее|ии|яя)|平均))"
    r"(?:rating|score|points|балл|оценка|评分|分|值)?"
)
_RATING_QUESTION = re.compile(
    r"(?:(?:(?!\(\d{4}\)).)*? )?\[(.+)\]|"
    r'(?:How (?:much )?(?:would|do|did) you (?:rate|like)|(?:Please r|R)ate) ["“]?(.+?)["”]?\??'
)
_STATED_SCALE = re.compile(r"(?i)(?:/|out of|\b[01] ?(?:[-–]|to)) ?(5|10|20|100)\b|%")


def make_heading_key(heading: str) -> str:
    """Return `heading` without case, diacritics, spaces or a trailing remark in parentheses."""
    return "".join(split_normalised_words(re.sub(r"(?<=.)\([^()]*\)$", "", heading)))


def classify_heading(heading: str) -> tuple[str, int]:
    """Return the role of `heading`, and its priority within that role (0 is the highest)."""
    if YEAR_SUFFIX.search(heading):  # a film, even if its name is "Time" or "Overall"
        return "unknown", 0
    if _METADATA_QUESTION.match(heading) or parse_summary_statistic_name(heading):
        return "metadata", 0
    key = "id" if heading in ("#", "№") else make_heading_key(heading)
    key = "nickname" if _NICKNAME.search(heading) else key
    key_without_id = re.sub("^id|id$", "", key)
    return _ROLE_AND_PRIORITY.get(key) or _ROLE_AND_PRIORITY.get(key_without_id, ("unknown", 0))


def is_id_heading(heading: str) -> bool:
    """Return whether `heading` starts or ends with "id", like `movieId`."""
    return bool(re.search("^id|id$", make_heading_key(heading)))


def parse_summary_statistic_name(label: str) -> str | None:
    """Return "sum", "mean", "median" or "count" if `label` names that statistic; else None."""
    match = _SUMMARY_LABEL.fullmatch("".join(split_normalised_words(label)))
    return match.lastgroup if match else None


def extract_item_from_form_heading(heading: str) -> str | None:
    """Return the item in a form's question: "Alien" for "Rate these films [Alien]"; else None."""
    match = _RATING_QUESTION.fullmatch(heading)
    return (match[1] or match[2]) if match else None


def extract_max_rating(heading: str) -> int | None:
    """Return the top of the scale that `heading` states: 10 for "Rating (1-10)"; else None."""
    match = _STATED_SCALE.search(heading)
    return int(match[1] or 100) if match else None
