from support import BUILD_DIR, ROOT, run


def test_the_page_is_up_to_date():
    page = run(BUILD_DIR / "tests/coverage_page").stdout
    assert (ROOT / "docs/coverage.md").read_text() == page, "run ./dev coverage"
