"""Copy the results to where analysts already are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from abtransforms.errors import AbtransformsError
from abtransforms.schemas.history import PUBLISHED
from abtransforms.store import Store

if TYPE_CHECKING:
    from abtransforms.engines.destination import Destination


def export(store: Store, destination: "Destination", notes: Sequence[str]) -> None:
    """Every run copies everything, so none needs to know whether the last one failed.

    `notes` is what the user would not hear if the run ended here.
    """
    try:
        destination.replace({table: store.read(table) for table in PUBLISHED})
    except AbtransformsError as error:
        outcome = f"The results are in {store.path}, but their copy is out of date. The next run tries again."
        raise AbtransformsError("\n".join([str(error), outcome, *notes])) from None
