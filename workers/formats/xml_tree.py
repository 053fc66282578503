"""XML as a tree without namespaces, leaving out branches that the caller has no use for."""

import json
import re
from collections.abc import Collection, Sized
from functools import lru_cache
from io import TextIOWrapper
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from workers.contract import InputFile, Progress, ignore_progress
from workers.formats import road_limits as limits
from workers.formats.faults import damaged
from workers.refusals import CannotRead

BLOCK_CHARACTERS = 1 << 20
# The parser holds a whole tag at once, and remembers every name.
LONGEST_TAG_MB, MOST_NAMES = 2, 10_000


def read_xml(
    file: InputFile, skipped: Collection[str] = (), progress: Progress = ignore_progress
) -> Element:
    """Tags come back in lower case. Entities are refused, so no other file is ever opened."""
    try:
        return _parse(file, _Pruner(file.name, skipped), progress)
    except ParseError as error:
        raise damaged(file, f"{ErrorString(error.code)} at line {error.position[0]}") from None
    except (LookupError, UnicodeError):
        raise damaged(file, "its text encoding cannot be read") from None
    except DefusedXmlException:
        raise CannotRead(
            "xml_entities",
            f"{file.name} defines XML entities, which are not read. Export it again without them.",
        ) from None


def _parse(file: InputFile, pruner: "_Pruner", progress: Progress) -> Element:
    parser, size = DefusedXMLParser(target=pruner), file.path.stat().st_size
    # ElementTree's own handlers would rename every tag and attribute of a terrain model.
    parser.parser.StartElementHandler = pruner.start
    parser.parser.EndElementHandler = pruner.end
    with file.path.open("rb") as raw, TextIOWrapper(raw, _encoding(file), "replace") as stream:
        block = stream.read(BLOCK_CHARACTERS).lstrip()
        fed_bytes = 0
        while block:
            parser.feed(block)
            pruner.check_limits()
            fed_bytes += len(block.encode())
            _refuse_hoarding(file, fed_bytes - parser.parser.CurrentByteIndex, parser.parser.intern)
            progress(raw.tell() / size)
            block = stream.read(BLOCK_CHARACTERS)
    return parser.close()


def _refuse_hoarding(file: InputFile, unparsed_bytes: int, names: Sized) -> None:
    if unparsed_bytes > LONGEST_TAG_MB * limits.MEGABYTE:
        raise damaged(file, f"a tag or comment runs on for over {LONGEST_TAG_MB} MB")
    limits.check_limit(file.name, len(names), MOST_NAMES, "different XML names")


def _encoding(file: InputFile) -> str:
    """The parser cannot decode Shift JIS or GBK, which design programs write, so Python does."""
    head = file.head(200)
    declared = re.match(rb"<\?xml[^>]*encoding=[\"'](?!utf)([\w-]+)", head, re.IGNORECASE)
    return declared[1].decode() if declared else json.detect_encoding(head)


class _Pruner:
    def __init__(self, file_name: str, skipped: Collection[str]):
        self.file_name, self.skipped = file_name, skipped
        self.builder = TreeBuilder()
        self.depth = self.kept = self.characters = self.values = self.skipping_from = 0

    def start(self, tag: str, attributes: list[str]) -> None:
        self.depth += 1
        if self.depth > limits.DEEPEST_NESTING:
            limits.check_limit(self.file_name, self.depth, limits.DEEPEST_NESTING, "nested levels")
        if self.skipping_from:
            return
        if _local(tag) in self.skipped and self.kept:
            self.skipping_from = self.depth
            return
        self.kept += 1 + len(attributes) // 2
        self.characters += sum(map(len, attributes))
        self.builder.start(_local(tag), dict(zip(attributes[::2], attributes[1::2], strict=True)))

    def end(self, tag: str) -> None:
        if not self.skipping_from:
            self.builder.end(_local(tag))
        elif self.skipping_from == self.depth:
            self.skipping_from = 0
        self.depth -= 1

    def data(self, text: str) -> None:
        if not self.skipping_from:
            self.characters += len(text)
            self.values += len(text.replace(",", " ").split())
            self.builder.data(text)

    def check_limits(self) -> None:
        name = self.file_name
        limits.check_limit(name, self.kept, limits.MOST_XML_NODES, "XML elements and attributes")
        limits.check_limit(name, self.values, limits.MOST_VALUES, "numbers")
        limits.check_size(name, self.characters, limits.LARGEST_TEXT_BYTES)

    def close(self) -> Element:
        return self.builder.close()


@lru_cache(maxsize=1024)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2].lower()
