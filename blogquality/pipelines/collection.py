"""The last pipeline: commit each blog to the WARC and the tables, whatever became of it."""

from numbers import Integral, Real

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from twisted.python.failure import Failure

from blogquality.errors import Cause, Refusal, UserError
from blogquality.features import COLUMNS
from blogquality.features.column import Column, Value, unmeasured
from blogquality.items import BlogItem
from blogquality.pipelines.base import JobComponent
from blogquality.pipelines.scoring import ScorePipeline


class CollectionPipeline(JobComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._columns = {column.name: column for column in COLUMNS}
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._failed, signals.item_error)

    def open_spider(self) -> None:
        try:
            self.job.begin(self._declare_extras())
        except (UserError, OSError) as error:
            self.job.failure = error
            raise CloseSpider("failed") from error

    def _declare_extras(self) -> list[Column]:
        extras = []
        for pipeline in self.crawler.engine.scraper.itemproc.middlewares:
            for column in getattr(pipeline, "columns", ()):
                if not isinstance(column, Column) or self._columns.get(column.name) is column:
                    continue
                if column.name in self._columns:
                    raise UserError(
                        f"{type(pipeline).__name__} declares {column.name}, which exists; rename it"
                    )
                self._columns[column.name] = column
                extras.append(column)
        scoring = self.crawler.get_item_pipeline(ScorePipeline)
        if scoring and (absent := [name for name in scoring.needs if name not in self._columns]):
            raise UserError(
                f"the model needs the column {absent[0]}, which no pipeline declares; "
                "add that pipeline, or train again with --drop"
            )
        return extras

    def process_item(self, item: BlogItem) -> BlogItem:
        self._commit(item, self._values(item))
        return item

    async def close_spider(self) -> None:
        await self.spider.wind_up()

    def _dropped(self, item: BlogItem, exception: Exception) -> None:
        outcome = item.visit.outcome
        outcome.rejection = outcome.rejection or Refusal(Cause.FILTERED, str(exception))
        self._commit_rejected(item)

    def _failed(self, item: BlogItem, failure: Failure) -> None:
        item.visit.outcome.rejection = Refusal.of_fault(failure.value)
        self._commit_rejected(item)

    def _commit_rejected(self, item: BlogItem) -> None:
        try:
            values = self._values(item)
        except (TypeError, ValueError, AttributeError):
            values = None
        self._commit(item, values)

    def _commit(self, item: BlogItem, values: dict[str, Value] | None) -> None:
        if not item.settled.is_set():
            item.visit.outcome.features = values
            self.job.commit(item.visit.outcome, item.visit.fetches)
            item.settled.set()

    def _values(self, item: BlogItem) -> dict[str, Value]:
        """The row in the types that its columns declare, whichever pipeline filled it."""
        ordered = dict.fromkeys(self._columns) | item.features
        return {name: self._column(name, value).cast(value) for name, value in ordered.items()}

    def _column(self, name: str, value: object) -> Column:
        if name in self._columns:
            return self._columns[name]
        kind = int if isinstance(value, Integral) else float if isinstance(value, Real) else str
        return unmeasured(name, kind)
