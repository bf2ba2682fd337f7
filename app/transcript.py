"""The API of a video's transcript."""

from flask import Blueprint, request

from app.review.replies import Json
from app.review.requested import NUMBER, indexed_video
from app.services import services
from catalog.search.query import Query
from catalog.search.request import SearchRequest
from catalog.search.word_matches import sought_by
from catalog.transcripts.lines import transcript_record

blueprint = Blueprint("transcript", __name__, url_prefix=f"/api/videos/<{NUMBER}:video_id>")


@blueprint.get("/transcript")
def transcript(video_id: int) -> Json:
    query = Query.read(SearchRequest.from_params({"q": request.args.get("q")}).text)
    parts = [part for part in query.parts if not part.excluded and part.kind != "date"]
    sought = [each for part in parts for each in sought_by(part)]
    with services().archive.reading() as connection:
        return transcript_record(connection, indexed_video(connection, video_id), sought)
