"""Every topic at a glance."""

from playwright.sync_api import expect

from tests.monitor.web.dashboard.support import button, link, listed_count


def test_loaded_history_says_which_topic_got_worse_and_dates_narrow_it(visit, releases):
    page = visit(releases, timezone_id="UTC")
    expect(page.locator(".heading")).to_contain_text("Opinion of Acme got worse.")
    expect(page.locator(".turn")).to_have_count(1)
    expect(page.locator(".turn")).to_contain_text("from +100 to −50, over 40 documents")
    link(page, "40 documents").click()
    expect(listed_count(page)).to_have_text("40 documents")
    page.go_back()
    expect(page.locator(".turn")).to_have_count(1)
    page.locator(".dates summary").click()
    for label in ("First day", "Last day"):
        page.get_by_label(label).fill("2026-03-02")
    button(page, "Apply").click()
    expect(page.locator(".heading")).to_contain_text("No topic has got clearly worse")
    expect(page.locator(".glances tbody")).to_contain_text("Acme40")


def test_a_change_reads_the_same_there_and_on_the_topics_page(visit, releases):
    dates = "from=2026-03-03T00:00:00Z&to=2026-03-04T00:00:00Z"
    for query, part in (("", ".glances tbody tr:has-text('Acme')"), ("topic=Acme&", ".tiles")):
        shown = visit(releases, query + dates).locator(part)
        expect(shown.locator(".change.negative")).to_contain_text("▼")


def test_manifold_growth_is_a_multiple_and_a_range_over_new_year_has_both_years(visit, own):
    page = visit(own, time="2027-01-02T12:00:00Z", timezone_id="UTC")
    assert page.evaluate("""async () => {
        const { growth } = await import("/static/parts/figures.js");
        const { days } = await import("/static/lib/words.js");
        return [...[20, 63, 191].map((now) => growth(now, 18).textContent),
            days("2026-12-03", "2027-01-02"), days("2027-01-01", "2027-01-02")];
    }""") == ["+11%", "×3.5", "×11", "3 Dec 2026 – 2 Jan 2027", "1 Jan – 2 Jan"]


def test_a_fall_is_explained_by_themes_that_open_their_documents(visit, sample):
    page = visit(sample.url, "range=7d")
    page.locator(".turn.negative .phrase").first.click()
    expect(page.locator(".chip")).to_contain_text("Theme")
    expect(page.locator(".document").first).to_be_visible()
