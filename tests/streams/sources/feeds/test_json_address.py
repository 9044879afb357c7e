import pytest

from tests.streams.sources.exports import EXPORTS, TEXT
from tests.streams.sources.feeds.support import as_json, query


def rows(*numbers):
    return [
        {"id": n, "body": f"Kettle {n} leaks all over the floor", "date": f"2024-03-{n:02}"}
        for n in numbers
    ]


PAGES = {"1": rows(6, 5), "2": rows(4, 3), "3": rows(2, 1)}


def page_of(request):
    number = query(request).get("p", "1")
    return PAGES.get(number, []), str(int(number) + 1) if int(number) < 3 else None


def by_link(request):
    listed, following = page_of(request)
    return as_json({"results": listed, "next": following and f"/reviews?p={following}"})


def by_header(request):
    listed, following = page_of(request)
    return as_json(listed, following and {"Link": f'</reviews?p={following}>; rel="next"'})


def by_cursor(request):
    listed, following = page_of(request)
    return as_json({"data": {"reviews": listed}, "meta": {"after": following}})


def by_number(request):
    return as_json({"message": "ok", "reviews": page_of(request)[0]})


def by_number_until_refused(request):
    return by_number(request) if page_of(request)[0] else (400, {}, b"")


@pytest.fixture
def api(polling, site):
    def api(reply, **keys):
        site.pages[None] = reply
        polling.list(type="json", url=f"{site.url}/reviews", name="Shop", **keys)
        return polling.poll()

    return api


@pytest.mark.parametrize(
    ("reply", "keys"),
    [
        (by_link, {}),
        (by_header, {}),
        (by_cursor, {"rows": "data.reviews", "next": "meta.after", "parameter": "p"}),
        (by_number, {"parameter": "p"}),
        (by_number_until_refused, {"parameter": "p"}),
    ],
)
def test_every_page_is_read_once_and_then_only_the_first(polling, site, api, reply, keys):
    assert (api(reply, **keys).health, sorted(polling.ids)) == ("ok", list("123456"))
    site.requests.clear()
    assert (polling.poll().state.taken, site.paths) == (6, ["/reviews"])


def test_a_listing_with_the_oldest_first_is_read_to_its_end(polling, api):
    pages = {"1": rows(1, 2), "2": rows(3)}
    api(lambda request: as_json(pages.get(query(request).get("p", "1"), [])), parameter="p")
    pages["2"] = rows(3, 4)
    polling.poll()
    assert sorted(polling.ids) == list("1234")


def test_a_mapping_names_the_keys(polling, api):
    row = {"k": 7, "says": {"pro": "Quiet", "con": "Leaks"}, "mark": 8, "os": "iOS"}
    mapping = {"id": "k", "text": "says.pro + says.con", "stars": "mark"}
    api(as_json({"hits": [row]}), rows="hits", map=mapping, fields=["os"], scale=10, item="kettle")
    (read,) = polling.received
    assert (read.id, read.text, read.item, read.source) == ("7", "Quiet\nLeaks", "kettle", "Shop")
    assert (3 < read.stars < 5, read.fields, read.provenance) == (True, {"os": "iOS"}, None)


def test_a_known_shape_is_read_by_its_preset(polling, api):
    story = {"title": "Dam", "description": "", "urlToImage": None, "url": "https://a.example/1"}
    story |= {"source": {"name": "Post"}, "publishedAt": "2024-03-17T09:41:00Z"}
    api(as_json({"status": "ok", "articles": [story | {"content": "It holds… [+2841 chars]"}]}))
    (read,) = polling.received
    assert (read.kind, read.text, read.source) == ("news", "It holds…", "Post")


def test_rows_with_no_id_count_once_as_the_listing_moves_on(polling, api):
    a, b, c = ({"body": row["body"], "date": row["date"]} for row in rows(1, 2, 3))
    api(as_json([b, a]))
    api(as_json([c, b]))
    assert len(set(polling.ids)) == len(polling.ids) == 3


@pytest.mark.parametrize("empty", [[], {"reviews": []}, {"data": {"reviews": []}, "message": "ok"}])
def test_an_empty_listing_is_working(polling, api, empty):
    assert (api(as_json(empty)).health, polling.received) == ("ok", [])


@pytest.mark.parametrize("keys", [{"map": {"text": "bdoy"}}, {"rows": "a", "map": {"text": "b"}}])
def test_a_wrong_mapping_is_not_working_and_its_correction_is_read(polling, api, keys):
    status = api(as_json({"a": rows(2, 1)}), **keys)
    assert (status.health, "text" in status.trouble) == ("rejected", True)
    assert api(as_json({"a": rows(2, 1)}), map={"text": "body"}).health == "ok"
    assert polling.ids == ["1", "2"]


@pytest.mark.parametrize("refusal", [{"message": "Invalid key"}, {"code": 401, "msg": "未登录"}])
def test_a_refusal_with_the_status_200_is_no_review(polling, api, refusal):
    assert (api(as_json(refusal)).health, polling.received) == ("failing", [])


def test_a_next_page_on_another_host_is_not_asked_for(polling, other, api):
    elsewhere = other.url.replace("127.0.0.1", "localhost")
    status = api(as_json({"results": rows(2, 1), "next": elsewhere}))
    assert ("another host" in status.trouble, other.requests) == (True, [])


def test_each_services_answer_is_read_alike_at_every_poll(polling, site, api):
    for number, (name, content, _) in enumerate(EXPORTS):
        if isinstance(content, dict):
            polling.received.clear()
            api(as_json(content), item=number)
            assert polling.poll().health == "ok", name
            assert [document.text for document in polling.received].count(TEXT) == 1, name


def test_the_scale_and_the_order_of_dates_outlast_a_page_that_does_not_show_them(polling, api):
    def reviews(*given):
        return as_json([rows(n)[0] | {"score": score, "date": day} for n, score, day in given])

    api(reviews((1, 10, "25/03/2024"), (2, 8, "26/03/2024"), (3, 2, "27/03/2024")))
    api(reviews((4, 4, "03/04/2024")))
    assert (polling.received[-1].stars, polling.received[-1].time.month) == (2, 4)


def test_pros_and_cons_are_one_text(polling, api):
    for n in (1, 2):
        api(as_json({"reviews": [{"id": n, "pros": f"It boils {n} litres fast", "cons": "Loud"}]}))
        assert polling.received[-1].text == f"It boils {n} litres fast\nLoud"


@pytest.mark.parametrize(("refs", "ids"), [(["r1", "r2", "r3"], 3), (["ad1", "ad1", "ad2"], 4)])
def test_a_reference_is_the_id_if_no_two_share_it(polling, api, refs, ids):
    listed = [{"ref": ref, "body": f"Kettle {n} leaks"} for n, ref in enumerate(refs)]
    api(as_json(listed))
    listed[0]["body"] = "It is mended"
    api(as_json(listed))
    assert (len(polling.ids), len(set(polling.ids))) == (4, ids)


@pytest.mark.parametrize(
    ("authors", "date", "ids"),
    [
        ("ab", "2024-03-17T09:41:00Z", 2),
        ("aa", "2024-03-17T09:41:00Z", 3),
        ("ab", "2024-03-17", 3),
        ("ab", "2024-03-17T07:00:00Z", 3),
    ],
)
def test_with_no_id_an_edit_is_known_by_its_author_and_moment(polling, api, authors, date, ids):
    listed = [{"user": a, "date": date, "body": f"Kettle {n} leaks"} for n, a in enumerate(authors)]
    api(as_json(listed))
    listed[0]["body"] = "It is mended"
    api(as_json(listed))
    assert (len(polling.ids), len(set(polling.ids))) == (3, ids)


def test_nothing_counts_again_when_the_key_of_the_id_is_gone(polling, api):
    api(as_json(rows(2, 1)))
    status = api(as_json([{"body": row["body"], "date": row["date"]} for row in rows(2, 1)]))
    assert (status.trouble, polling.ids) == ("the key 'id' is not in its answer", ["1", "2"])


def test_the_rejected_of_every_page_count_once_and_too_many_are_not_working(polling, api):
    def page(request):
        last = 10 - 3 * int(query(request).get("p", "1"))
        bad = [row | {"date": "someday"} for row in rows(last + 1, last + 2)]
        return as_json(rows(last) + bad if last > 0 else [])

    api(page, parameter="p")
    status = polling.poll()
    assert (status.health, status.state.taken, status.state.rejected) == ("rejected", 3, 6)


def test_pages_that_it_cannot_ask_for_are_told_of(api):
    assert "'meta.after' shows further pages" in api(by_cursor).trouble
    assert api(by_cursor, next="meta.after", parameter="p").trouble is None
