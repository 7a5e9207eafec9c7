"""`forbid_calls`, which each sheet's setup cell defines."""

import pytest

EIGENVALUES_BODY = "return [(a + d + sign * np.sqrt(discriminant)) / 2 for sign in (1, -1)]"


def collect_failures(notebook):
    """Run the code cells, and return the message of each failed assertion by cell id."""
    namespace, failures = {}, {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            try:
                exec(cell.source, namespace)
            except AssertionError as error:
                failures[cell.id] = str(error)
    return failures


@pytest.mark.parametrize(
    "statement",
    [
        "roots = np.linalg.eig(A)[0]",
        "from numpy.linalg import eig as solver; roots = solver(A)[0]",
        "import scipy.linalg; roots = scipy.linalg.eig(A)[0]",
    ],
)
def test_library_eigensolver_fails_with_its_name(source, statement):
    body = f"{statement}; return sorted(roots.real.round(7), reverse=True)"
    failures = collect_failures(source("ps2", (EIGENVALUES_BODY, body)))
    assert list(failures) == ["ps2-3a-real", "ps2-3a-special", "ps2-3c-usual", "ps2-3c-special"]
    assert set(failures.values()) == {"Your code calls `eig`, which the question forbids."}


@pytest.mark.parametrize(
    "body",
    [
        "return sorted(np.roots([1, -a - d, a * d - b * c]).real.round(7), reverse=True)",
        "def eig(sign): return (a + d + sign * discriminant**0.5) / 2\n"
        "    return [eig(1), eig(-1)]  # not np.linalg.eig",
    ],
)
def test_allowed_code_passes(source, body):
    assert collect_failures(source("ps2", (EIGENVALUES_BODY, body))) == {}
