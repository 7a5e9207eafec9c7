"""Name feedback files for the bulk upload of Canvas or Moodle."""

from downloads import LmsFilename


def get_feedback_archive_member_name(origin: LmsFilename, assignment: str) -> str | None:
    """Return the name in the zip archive for a student's feedback, or None if there is none.

    Moodle takes the HTML page. Canvas renames an uploaded file to the name of the student's own
    file, so it takes the feedback notebook, and only if that name ends in ".ipynb".
    """
    if origin.system == "moodle":
        directory = f"{origin.name.replace('_', ' ')}_{origin.user_id}_assignsubmission_file_"
        return f"{directory}/{assignment}-feedback.html"
    if not origin.file_name.lower().endswith(".ipynb"):
        return None
    return f"{origin.name}_{origin.user_id}_{origin.attachment_id}_{assignment}-feedback.ipynb"
