"""Puts a hotel on sale, finds it and books its last room, through a client generated from the server's own document.

It writes to the server, so give it a spare one:

    export LBS_URL=http://127.0.0.1:8080
    pip install -r requirements.txt
    openapi-python-client generate --url $LBS_URL/openapi.json --meta none
    python app.py
"""

import os
from datetime import date, timedelta
from typing import TypeVar
from uuid import uuid4

from lbs_client import Client, models
from lbs_client.api.catalogue import (
    catalogue_delete_resources,
    catalogue_reserve,
    catalogue_set_calendar,
    catalogue_upsert_resources,
)
from lbs_client.api.search import search_nearby

Body = TypeVar("Body")

HOTEL_ID = "example:py"
LAT, LON = 31.23, 121.47


def body_of(answer: Body | models.RpcStatus | None) -> Body:
    """Returns an answer's body, or raises the server's message."""
    if answer is None or isinstance(answer, models.RpcStatus):
        raise RuntimeError(answer)
    return answer


def main() -> None:
    key = os.environ.get("LBS_KEY")
    lbs = Client(os.environ["LBS_URL"], headers={"Authorization": f"Bearer {key}"} if key else {})
    check_in = str(date.today() + timedelta(days=7))
    check_out = str(date.today() + timedelta(days=8))

    hotel = models.V1Resource(id=HOTEL_ID, name="Riverside Inn", category="hotel", lat=LAT, lon=LON)
    body_of(catalogue_upsert_resources.sync(client=lbs, body=models.V1UpsertResourcesRequest(resources=[hotel])))
    night = models.V1Night(id=HOTEL_ID, room="twin", date=check_in, price=320, units=1)
    body_of(catalogue_set_calendar.sync(client=lbs, body=models.V1SetCalendarRequest(nights=[night])))

    found = search_nearby.sync(
        client=lbs, lat=LAT, lon=LON, q="riversid", category=["hotel"], check_in=check_in, check_out=check_out
    )
    for result in body_of(found).results or []:
        name = result.resource.name if result.resource else ""
        print(f"{name}: {result.room} for {result.stay_price}")

    for guest in ["Ana", "Bo"]:
        booking = models.V1ReserveRequest(
            booking_id=str(uuid4()), id=HOTEL_ID, room="twin", check_in=check_in, check_out=check_out
        )
        answer = catalogue_reserve.sync_detailed(client=lbs, body=booking)
        if isinstance(answer.parsed, models.V1ReserveResponse):
            print(f"{guest} pays {answer.parsed.stay_price}")
        else:
            print(f"{guest} is refused with {answer.status_code.value}")

    body_of(catalogue_delete_resources.sync(client=lbs, body=models.V1DeleteResourcesRequest(ids=[HOTEL_ID])))


if __name__ == "__main__":
    main()
