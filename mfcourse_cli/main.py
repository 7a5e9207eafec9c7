"""The `mfcourse` command. Each subcommand imports its modules itself, to keep start-up fast."""

import contextlib
import io
import os
import secrets
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click

DIRECTORY_TYPE = click.Path(file_okay=False, path_type=Path)
LAUNCHER_VARIABLE = "MFCOURSE_LAUNCHER"  # course.py sets it to its own path
LAB_SETTINGS_DIRECTORY = Path(__file__).with_name("jupyter") / "lab_settings"


@click.group()
def main() -> None:
    """A hands-on course on matrix factorisation. Begin with `mfcourse start`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a path may not fit the console's encoding
            stream.reconfigure(errors="backslashreplace")


@contextlib.contextmanager
def _report_write_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.ClickException(f"Cannot write to {directory}: {error}.") from error


def _find_default_workspace() -> Path:
    """Return ./my-course, or the one beside course.py if ./my-course has no started lesson."""
    from .workspace.scanning import scan_workspace

    local_directory = Path("my-course").absolute()
    if LAUNCHER_VARIABLE not in os.environ or scan_workspace(local_directory).last_saved:
        return local_directory
    return Path(os.environ[LAUNCHER_VARIABLE]).resolve().with_name(local_directory.name)


def _format_shell_command(*arguments: str | Path) -> str:
    """Return a shell command line with `arguments`, for the entry point that the user ran."""
    launcher = os.environ.get(LAUNCHER_VARIABLE)
    program = ["python", launcher] if launcher else ["mfcourse"]
    join_arguments = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join_arguments([*program, *map(str, arguments)])


def _print_read_errors(read_errors: dict[str, str]) -> None:
    for filename, message in read_errors.items():
        click.echo(f"{filename} cannot be read, and was left as it is: {message}.", err=True)
    if read_errors:
        click.echo("For a fresh copy of a lesson, rename yours and run this again.", err=True)


def _print_missing_prerequisites() -> None:
    from .prerequisites import describe_missing_prerequisites

    for message in describe_missing_prerequisites():
        click.echo(message, err=True)


def _populate_workspace(directory: Path, solutions: bool = False) -> Path | None:
    """Add missing lessons and support files, print a summary, and return the last saved lesson."""
    from . import notebook_io
    from .workspace import scanning, support_files

    with _report_write_errors(directory):
        added, workspace = scanning.add_missing_lessons(directory, solutions)
        outdated_files = support_files.add_missing_support_files(directory)
    click.echo(f"Added {len(added)} of {len(notebook_io.list_lessons())} lessons to {directory}.")
    if modified := [copy.path.name[:2] for copy in workspace.copies if copy.is_modified]:
        click.echo(f"Lessons with your work in them: {', '.join(modified)}.")
    if outdated := [copy.path.name[:2] for copy in workspace.copies if copy.is_outdated]:
        click.echo(f"Lessons with a newer version: {', '.join(outdated)}.")
    if outdated_files:
        click.echo(f"Files with a newer version: {', '.join(outdated_files)}.")
    if outdated or outdated_files:
        click.echo(
            f"To get it, and keep all your work: {_format_shell_command('update', directory)}"
        )
    _print_read_errors(workspace.read_errors)
    return workspace.last_saved


@main.command("init")
@click.argument("directory", metavar="DIR", type=DIRECTORY_TYPE)
@click.option("--solutions", is_flag=True, help="Fill in the exercises; keep the teaching notes.")
def init_workspace(directory: Path, solutions: bool) -> None:
    """Copy the lessons, and the files beside them, to DIR. Existing files are never changed."""
    _populate_workspace(directory, solutions)
    _print_missing_prerequisites()


@main.command("start", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def start_jupyterlab(arguments: tuple[str, ...]) -> None:
    """Copy any missing lessons to DIR (default: my-course), and open the one you saved last.

    Further options, such as --port 9000 or --no-browser, go to JupyterLab.
    """
    from jupyterlab.labapp import LabApp

    from . import notebook_io

    options = list(arguments)
    has_directory = options and not options[0].startswith("-")
    directory = Path(options.pop(0)) if has_directory else _find_default_workspace()
    lesson = _populate_workspace(directory) or notebook_io.list_lessons()[0]
    # These settings disable the news notification, which covers the slide controls.
    config_paths = [os.environ.get("JUPYTER_CONFIG_PATH"), str(LAB_SETTINGS_DIRECTORY)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_paths))
    defaults = {
        "ServerApp.root_dir": str(directory.resolve()),
        "LabApp.default_url": f"/lab/tree/{lesson.name}",
    }
    overridden = {option.lstrip("-").partition("=")[0] for option in options}
    default_options = [f"--{key}={defaults[key]}" for key in defaults if key not in overridden]
    LabApp.launch_instance(default_options + options)


@main.command("update")
@click.argument("directory", metavar="[DIR]", type=DIRECTORY_TYPE, default=_find_default_workspace)
def update_workspace(directory: Path) -> None:
    """Update the lessons in DIR (default: my-course) to this release, keeping all your work.

    Close them in JupyterLab first. The old lessons are saved in DIR/before-update.
    """
    from . import notebook_io
    from .workspace import scanning, support_files, updating

    if not any((directory / lesson.name).exists() for lesson in notebook_io.list_lessons()):
        raise click.ClickException(f"There are no lessons in {directory}. Pass yours as DIR.")
    with _report_write_errors(directory):
        added, workspace = scanning.add_missing_lessons(directory)
        for filename in added:
            click.echo(f"{filename}: added.")
        for name, content in support_files.add_missing_support_files(directory).items():
            click.echo(support_files.update_support_file(directory, name, content))
        if changes := updating.plan_lesson_updates(workspace):
            click.echo(f"Your old lessons are in {updating.create_backup(changes, directory)}.")
            try:
                updating.write_workspace_changes(changes, workspace.last_saved)
            except updating.ConcurrentModificationError as error:
                message = f"{error} is in use. Close it, and try again."
                raise click.ClickException(message) from error
    for change in changes:
        click.echo(change)
    if changes:
        click.echo("If a lesson is open in JupyterLab, choose File > Reload Notebook from Disk.")
    elif not workspace.read_errors:
        click.echo(f"The lessons in {directory} are up to date.")
    _print_read_errors(workspace.read_errors)
    sys.exit(1 if workspace.read_errors else 0)


def _resolve_notebook_paths(names: tuple[str, ...]) -> list[Path]:
    """Expand lesson numbers, notebook paths and directories. No `names` means every lesson."""
    from . import notebook_io

    lessons, paths = notebook_io.list_lessons(), []
    if not names:
        _print_missing_prerequisites()
        return lessons
    for name in names:
        if name.isdecimal():
            matches = [lesson for lesson in lessons if int(lesson.name[:2]) == int(name)]
        else:
            matches = [Path(name)] if Path(name).is_file() else sorted(Path(name).glob("*.ipynb"))
        if not matches:
            numbers = ", ".join(lesson.name[:2] for lesson in lessons)
            message = f"'{name}' is neither a notebook nor a lesson's number ({numbers})."
            raise click.UsageError(message)
        paths += [path.absolute() for path in matches]
    return list(dict.fromkeys(paths))


def _add_output_option[F: Callable[..., None]](default: str) -> Callable[[F], F]:
    return click.option(
        "-o",
        "--output",
        "output_directory",
        metavar="DIR",
        type=DIRECTORY_TYPE,
        default=default,
        show_default=True,
        help="The output directory.",
    )


@main.command("slides")
@click.argument("names", metavar="[LESSON]...", nargs=-1)
@_add_output_option(default="slides")
def make_slides(names: tuple[str, ...], output_directory: Path) -> None:
    """Make one HTML deck per lesson, which needs no Python and no network.

    A LESSON is the number of a released lesson, or the path of a notebook or of a directory of
    notebooks. The default is every released lesson.
    """
    from .rendering.execution import LessonError
    from .slides import deck

    notebooks: dict[Path, Path] = {}  # by the path of the deck
    for path in _resolve_notebook_paths(names):
        other = notebooks.setdefault(output_directory / deck.get_deck_filename(path), path)
        if other.resolve() != path.resolve():
            raise click.UsageError(f"{other} and {path} would make the same deck. Rename one.")
    failed = []
    with _report_write_errors(output_directory):
        output_directory.mkdir(parents=True, exist_ok=True)
        for number, (deck_path, path) in enumerate(notebooks.items(), 1):
            try:
                result = deck.export_deck(path, output_directory, show_progress=True)
            except LessonError as error:
                failed.append(path.name)
                click.echo(error, err=True)
                continue
            size = f"{result.slide_count} slides, {deck_path.stat().st_size / 1e6:.1f} MB"
            click.echo(f"[{number}/{len(notebooks)}] {deck_path}: {size}")
            for warning in result.warnings:
                click.echo(f"  Note, {warning}", err=True)
        if len(failed) < len(notebooks):
            index_path = output_directory / deck.INDEX_FILENAME
            if deck.write_deck_index(output_directory):
                click.echo(f"Open {index_path} in a browser.")
            else:
                click.echo(f"{index_path} was not written by mfcourse, and was left as it is.")
    if failed:
        raise click.ClickException(f"No new deck for {', '.join(failed)}; any old one is kept.")


@main.command("site")
@click.argument("names", metavar="[LESSON]...", nargs=-1)
@_add_output_option(default="site")
@click.option("--repository", metavar="URL", default="", help="Where readers get the notebooks.")
@click.option("--strict", is_flag=True, help="Fail if the site lacks its checks or its search.")
def make_site(
    names: tuple[str, ...], output_directory: Path, repository: str, strict: bool
) -> None:
    """Make the web edition: a static site with the lessons, their sliders and their exercises.

    A LESSON is as for `slides`. The first build fetches Pyodide with npm, and NumPy and Pagefind
    with pip.
    """
    from .rendering.execution import LessonError
    from .site.builder import export_site
    from .site.deployment import OutputConflictError

    if repository and not repository.startswith(("https://", "http://")):
        raise click.UsageError(f"--repository must start with https://, got {repository!r}.")
    paths = _resolve_notebook_paths(names)
    try:
        with _report_write_errors(output_directory):
            report = export_site(paths, output_directory, repository, show_progress=True)
    except (LessonError, OutputConflictError) as error:
        message = f"{error}\nNothing in {output_directory} was changed."
        raise click.ClickException(message) from error
    for warning in report.warnings:
        click.echo(f"Note, {warning}", err=True)
    for name, reason in report.unchecked.items():
        click.echo(f"Exercise {name} needs the notebook: {reason}")
    click.echo(
        f"{report.checked_count} of {report.exercise_count} exercises are checked in the page."
    )
    click.echo(f"The site is in {output_directory}. To view it, run there: python -m http.server")
    for message in report.missing_features:
        click.echo(message, err=True)
    sys.exit(1 if strict and report.missing_features else 0)


@main.command("quiz")
@click.argument("numbers", metavar="NUMBER...", nargs=-1, required=True, type=click.IntRange(0))
@_add_output_option(default="quiz")
@click.option("--count", type=click.IntRange(1, 2000), help="The number of variants [default: 30].")
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same papers.")
@click.option(
    "--exam",
    "exam_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take the questions with these NUMBERs from a file such as homework/exam.md.",
)
@click.option("--force", is_flag=True, help="Replace papers and answers that differ from these.")
def make_quiz(
    numbers: tuple[int, ...],
    output_directory: Path,
    count: int | None,
    seed: int | None,
    exam_path: Path | None,
    force: bool,
) -> None:
    """Make printable papers for a 15-minute quiz on the lessons with these NUMBERs.

    Writes papers.html, with one page for each variant, and answers.html, with marks for method.
    """
    from .quiz import exam, papers, printing

    if exam_path and (count, seed) != (None, None):
        raise click.UsageError("An exam has one variant, so --exam takes no --count or --seed.")
    try:
        if exam_path:
            paper_set = exam.parse_exam(exam_path.read_text("utf-8-sig"), numbers)
            options = ["--exam", exam_path.name]
        else:
            count, seed = count or 30, secrets.randbelow(10**9) if seed is None else seed
            paper_set = papers.generate_quiz(numbers, count, seed)
            options = ["--count", str(count), "--seed", str(seed)]
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    command = shlex.join(["mfcourse", "quiz", *map(str, numbers), *options])
    with _report_write_errors(output_directory):
        printing.write_quiz_html(
            paper_set, output_directory, command, lambda text: click.echo(f"Note, {text}"), force
        )
    papers_path, answers_path = (output_directory / name for name in printing.FILENAMES)
    click.echo(f"{command}\nPrint {papers_path} from a browser. The answers are in {answers_path}.")
