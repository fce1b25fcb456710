from checks.core.text import safe_block, safe_line


def test_a_line_is_capped_and_loses_what_could_mislead():
    assert safe_line("a\tb\n\x1b\u202e\udcff ñ 日本") == "a b\ufffd\ufffd\ufffd\ufffd ñ 日本"
    assert safe_line("abcdef", 4) == "abc…"


def test_a_diff_keeps_its_line_ends_and_a_leading_byte_order_mark():
    diff = "@@ -1 +1 @@\n-\ufeffold\r\n+\ufeff\tnew\r\n"
    assert safe_block(diff) == diff
    assert safe_block("a\ufeffb\rc") == "a\ufffdb\ufffdc"
