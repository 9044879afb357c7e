"""RSS and Atom, with the article behind each teaser."""

from msgspec.structs import replace

from windvane.models.errors import InputError
from windvane.models.topics.feed import without_secrets
from windvane.streams.sources import Options
from windvane.streams.sources.feeds.articles import Articles, NoTimeError, is_teaser
from windvane.streams.sources.feeds.client import Answer, UnavailableError
from windvane.streams.sources.feeds.source import Entries, Page, Source

MOST_ATTEMPTS = 3


class Rss(Source):
    def address(self, cursor: str | None) -> str:
        return self.feed.url

    def conditions(self) -> dict[str, str]:
        """None while an article is awaited, since only the feed holds its entry."""
        mark = self.bookmark
        known = {"If-None-Match": mark.etag, "If-Modified-Since": mark.last_modified}
        return {name: value for name, value in known.items() if value and not mark.awaited}

    def read(self, answer: Answer, cursor: str | None) -> Page:
        from windvane.streams.sources.feeds.syndication import read_feed

        mark, headers = self.bookmark, answer.headers
        options = Options(kind="news", source=self.status.source, zone=self.zone)
        address, content_type = without_secrets(str(answer.url)), headers.get("Content-Type", "")
        title, rows = read_feed(answer.content, content_type, address, options, mark.owners)
        mark.etag, mark.last_modified = headers.get("ETag"), headers.get("Last-Modified")
        return Page(list(rows), title=title)

    def to_send(self, listed: Entries, new: Entries) -> Entries:
        """A teaser never waits for its article, which follows as an edit if it comes later."""
        mark, state, articles = self.bookmark, self.status.state, Articles(self.client)
        teasers = [key for key, document in listed.items() if is_teaser(document)]
        due = new.keys() | mark.awaited.keys()
        wanted = {key: mark.awaited.get(key, 0) for key in teasers if key in due}
        sent, mark.awaited = dict(new), {}
        mark.fetched = [key for key in mark.fetched if key in listed]
        causes = []
        for key, attempts in wanted.items() if self.feed.articles else ():
            try:
                sent[key] = replace(listed[key], text=articles.behind(listed[key]))
                mark.fetched.append(key)
            except NoTimeError:
                mark.awaited[key] = attempts
            except InputError as error:
                causes.append(error)
                if isinstance(error, UnavailableError) and attempts + 1 < MOST_ATTEMPTS:
                    mark.awaited[key] = attempts + 1
        left = len(teasers) - len(mark.fetched)
        if causes:
            state.unfetched = f"{left} of {len(listed)} entries are only teasers: {causes[0]}"
        elif not left:
            state.unfetched = None
        state.teasers_only = left > 0.9 * len(listed)
        return sent
