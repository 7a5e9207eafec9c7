"""Grouping a download's files by student. The names follow Canvas's and Moodle's source."""

import zipfile
from pathlib import PurePosixPath

import pytest
from downloads import (
    DownloadError,
    group_files_by_student,
    list_downloaded_files,
    parse_lms_filename,
)
from feedback_archive import get_feedback_archive_member_name


@pytest.fixture
def group_names(tmp_path):
    """Return a function from a zip archive's member names to the file count of each student."""

    def count_files(names, **options):
        with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
            for name in names:
                archive.writestr(name, "{}")
        uploads = group_files_by_student(
            list_downloaded_files(tmp_path / "download.zip"), "ps1", **options
        )
        return {student_id: len(upload.files) for student_id, upload in uploads.items()}

    return count_files


@pytest.mark.parametrize("prefix", ["", "submissions/", "week 1/submissions/"])
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["ann_1_10_ps1.ipynb", "ann_1_11_b.ipynb", "bob_LATE_2_20_ps1.ipynb", "cy_3_text.html"],
            {"ann-1": 2, "bob-2": 1, "cy-3": 1},
        ),
        (
            ["anon_aB3xZ_9001_a.ipynb", "anon_aB3xZ_9002_b.png", "LATE_anon_12345_9003_a.ipynb"],
            {"anon-aB3xZ": 2, "anon-12345": 1},
        ),
        (
            [
                "किरण_7_assignsubmission_file/ps1.ipynb",
                "किरण_7_assignsubmission_onlinetext/onlinetext.html",
                "น้ำ_8_assignsubmission_file_/ps1.ipynb",
                ". Lee_9_assignsubmission_file_ps1.ipynb",
            ],
            {"किरण-7": 2, "น้ำ-8": 1, "Lee-9": 1},
        ),
        (
            ["2027_01_08_ann.ipynb", "2027_01_08_bob.ipynb", "2027_11_18_cy.ipynb"],
            {"2027-01-08-ann": 1, "2027-01-08-bob": 1, "2027-11-18-cy": 1},
        ),
        (["ann/ps1.ipynb", "bob/ps1_2027_11_final.ipynb"], {"ann": 1, "bob": 1}),
        (["ann/ps1.ipynb", "ann/.ipynb_checkpoints/ps1.ipynb", "__MACOSX/a"], {"ann": 1}),
        (["ann.ipynb"], {"ann": 1}),
    ],
)
def test_files_are_grouped_by_student(group_names, prefix, names, expected):
    assert group_names([prefix + name for name in names]) == expected


@pytest.mark.parametrize(
    ("names", "student_id", "split_ids"),
    [
        (["a/ann.ipynb", "a/bob.ipynb", "cy.ipynb"], "a", {"ann", "bob", "cy"}),
        (
            ["hw_2027_11_ann.ipynb", "hw_2027_12_bob.ipynb"],
            "hw-2027",
            {"hw-2027-11-ann", "hw-2027-12-bob"},
        ),
    ],
)
def test_possible_merge_asks_and_accepts_either_answer(group_names, names, student_id, split_ids):
    with pytest.raises(DownloadError, match=f"--merge {student_id}. .* --split {student_id}"):
        group_names(names)
    assert group_names(names, merged_ids=[student_id])[student_id] == 2
    assert group_names(names, split_ids=[student_id]).keys() == split_ids


def test_archive_in_a_directory_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "ann_1_10_work.zip", "w") as archive:
        archive.writestr("ps1.ipynb", "content")
    (tmp_path / "bob_2_20_ps1.ipynb").touch()
    (file,) = group_files_by_student(list_downloaded_files(tmp_path), "ps1")["ann-1"].files
    assert file.read_bytes() == b"content"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("ann_LATE_1_10_my_link.ipynb", "ann_1_10_ps1-feedback.ipynb"),
        ("LATE_anon_aB3xZ_9001_a.ipynb", "anon_aB3xZ_9001_ps1-feedback.ipynb"),
        ("ann_1_10_scan.pdf", None),
        (
            "Ann Lee_7_assignsubmission_onlinetext/onlinetext.html",
            "Ann Lee_7_assignsubmission_file_/ps1-feedback.html",
        ),
    ],
)
def test_feedback_is_named_for_bulk_upload(path, expected):
    assert (
        get_feedback_archive_member_name(parse_lms_filename(PurePosixPath(path)), "ps1") == expected
    )
