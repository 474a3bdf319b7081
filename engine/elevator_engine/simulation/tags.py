"""Tags on entities, and the metrics of each tag."""

from functools import cached_property

from elevator_engine.config import validated
from elevator_engine.ids import EntityId
from elevator_engine.metrics import TaggedMetric
from elevator_engine.simulation.service import Service
from elevator_engine.state.codes import NONE


class Tags(Service):
    """An entity's tags are a list in `state.tag_links`, shared with all that have the same."""

    def tag_entity(self, entity: EntityId, tag: str) -> None:
        """Count riders under `tag` from now on.

        They count if they carry it, having been given it or spawned at a stop that has it, or if
        the car that they board or leave does, or its line.
        """
        held, tag = self._tags_held(entity), validated(str, tag, "tag")
        if tag not in self.catalog.tags:
            self.catalog.tags[tag] = len(self.catalog.tags)
            self.state.reserve(tags=len(self.catalog.tags))
        self._set_tags(entity, held | {self.catalog.tags[tag]})

    def untag_entity(self, entity: EntityId, tag: str) -> None:
        """What has been counted under the tag stays."""
        held, tag = self._tags_held(entity), validated(str, tag, "tag")
        self._set_tags(entity, held - {self.catalog.tags.get(tag, NONE)})

    def tags_of(self, entity: EntityId) -> list[str]:
        held = self._tags_held(entity)
        return sorted(tag for tag, slot in self.catalog.tags.items() if slot in held)

    def all_tags(self) -> list[str]:
        """Every tag that has been used, in alphabetical order."""
        return sorted(self.catalog.tags)

    def metrics_for_tag(self, tag: str) -> TaggedMetric | None:
        slot = self.catalog.tags.get(validated(str, tag, "tag"))
        return None if slot is None else TaggedMetric.of(self.state.tags[slot])

    @cached_property
    def _link_slots(self) -> dict[tuple[int, int], int]:
        rows = self.state.array("tag_links")[: self.state.counts.tag_links].tolist()
        return {row: slot for slot, row in enumerate(rows)}

    def _tags_held(self, entity: EntityId) -> set[int]:
        self._require_living(entity)
        held, slot = set(), self._row(entity).tags
        while slot != NONE:
            link = self.state.tag_links[slot]
            held.add(link.tag)
            slot = link.next
        return held

    def _set_tags(self, entity: EntityId, tags: set[int]) -> None:
        state, rest = self.state, NONE
        for tag in sorted(tags):
            if (tag, rest) not in self._link_slots:
                slot = self._link_slots[tag, rest] = state.counts.tag_links
                state.reserve(tag_links=max(slot + 1, 16))
                state.array("tag_links")[slot] = tag, rest
                state.counts.tag_links += 1
            rest = self._link_slots[tag, rest]
        self._row(entity).tags = rest
