import pytest

from tests.fuzz.cases import PARSERS
from tests.fuzz.engine import Case, attempt, fuzz
from tests.fuzz.models import Models

INPUTS = 80


@pytest.mark.parametrize("parser", PARSERS)
def test_changed_files_are_used_or_refused(tmp_path, parser):
    cases = PARSERS[parser](Models(tmp_path))
    assert [attempt(case, case.sample, tmp_path) for case in cases] == [None] * len(cases)
    report = fuzz(cases, tmp_path, 0, lambda done: done < INPUTS)
    assert report.faults == {}
    assert 0 < report.accepted < INPUTS


def test_the_fuzzer_finds_a_fault_and_the_same_one_again(tmp_path):
    case = Case("sum", b"1 2\n", lambda path: sum(map(int, path.read_bytes().split())))
    first, second = (fuzz([case], tmp_path, 0, lambda done: done < 20) for _ in range(2))
    assert any("ValueError" in fault for fault in first.faults)
    assert first.faults == second.faults
