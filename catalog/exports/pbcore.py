"""A PBCore 2.1 collection with a description document for each event, in the schema's order."""

from typing import IO
from xml.etree.ElementTree import Element

from catalog.exports.events import Event, Export
from catalog.exports.options import rate_name
from catalog.exports.text import child, xml_document, xml_text

NAMESPACE = "http://www.pbcore.org/PBCore/PBCoreNamespace.html"


def write_pbcore(export: Export, out: IO[bytes]) -> None:
    title = xml_text(export.title)
    root = Element(
        "pbcoreCollection", xmlns=NAMESPACE, collectionTitle=title, collectionSource="Floodreel"
    )
    for event in export.events:
        _describe(child(root, "pbcoreDescriptionDocument"), event, export.reel(event))
    out.write(xml_document(root))


def _describe(document: Element, event: Event, reel: str) -> None:
    about, video = event.about, event.video
    times = {"startTime": event.timecode_in, "endTime": event.timecode_out}
    child(document, "pbcoreAssetType", "Clip")
    if about.broadcast:
        child(document, "pbcoreAssetDate", about.broadcast, dateType="broadcast")
    identifier = f"{video.id}:{event.first}-{event.first + event.frames}"
    child(document, "pbcoreIdentifier", identifier, source="Floodreel")
    child(document, "pbcoreTitle", about.title or video.path.name)
    child(document, "pbcoreDescription", "\n".join(about.notes), **times)
    child(child(document, "pbcoreRightsSummary", **times), "rightsSummary", about.rights_in_words)
    file = child(document, "pbcoreInstantiation", **times)
    child(file, "instantiationIdentifier", video.path.name, source="File name")
    child(file, "instantiationIdentifier", reel, source="Reel")
    child(file, "instantiationLocation", event.path)
    child(file, "instantiationMediaType", "Moving Image")
    child(file, "instantiationFileSize", video.size, unitsOfMeasure="byte")
    child(file, "instantiationTimeStart", video.timecode.at(0))
    track = child(file, "instantiationEssenceTrack")
    child(track, "essenceTrackType", "Video")
    child(track, "essenceTrackEncoding", video.codec)
    child(track, "essenceTrackFrameRate", rate_name(event.rate), unitsOfMeasure="fps")
    child(track, "essenceTrackFrameSize", f"{video.width}x{video.height}")
