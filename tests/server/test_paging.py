import pytest

from checks.core.errors import Refusal
from mcp_server.paging import Layout, PageRequest, compact, page

RECORD = {
    "headline": "Many findings.",
    "reason": None,
    "suppressed": 0,
    "not_measured": [],
    "findings": [{"line": n, "message": "m" * 200, "fingerprint": "f"} for n in range(5_000)],
    "servers": [{"name": "db", "tools": [{"name": f"t{n}"} for n in range(40)]}],
}


def cut(record=RECORD, **request):
    return page(record, PageRequest(**request), Layout())


def test_a_page_fits_and_says_how_to_go_on():
    result = cut()
    assert len(compact(result)) <= 8_000
    assert next(iter(result)) == "headline"
    assert result["more"]["findings"] == "10 of 5000 rows, next offset 10"
    assert "section" in result["next"]


def test_nulls_empty_lists_and_fingerprints_are_left_out_but_not_zeros():
    result = cut()
    assert not {"reason", "not_measured"} & set(result)
    assert result["findings"][0] == {"line": 0, "message": "m" * 200}
    assert result["suppressed"] == 0


def test_following_the_offsets_gives_every_row_once():
    record, lines = RECORD | {"findings": RECORD["findings"][:300]}, []
    while len(lines) < 300:
        result = cut(record, section="findings", offset=len(lines))
        assert len(compact(result)) <= 8_000
        lines += [row["line"] for row in result["findings"]]
    assert lines == list(range(300))


def test_a_large_limit_stays_under_what_the_client_shows():
    assert 30_000 < len(compact(cut(limit=5_000))) <= 40_000


def test_a_nested_list_is_paged_by_the_name_that_more_gives():
    assert "servers.0.tools" in cut()["more"]
    assert cut(section="servers.0.tools", offset=38)["rows"] == [{"name": "t38"}, {"name": "t39"}]


def test_a_text_is_paged_without_losing_part_of_a_long_line():
    record, text, offset = {"text": "short\n" + "long " * 5_000 + "\nend"}, "", "0"
    while offset.isdigit():
        result = cut(record, section="text", offset=int(offset))
        text, offset = text + result["text"], result["more"]["text"].split()[-1]
    assert text == record["text"]


def test_match_filters_the_rows():
    result = cut(match='"LINE":4999')
    assert [row["line"] for row in result["findings"]] == [4999]


def test_an_unknown_section_names_the_real_ones():
    with pytest.raises(Refusal, match="not_measured, findings, servers"):
        cut(section="finding")
