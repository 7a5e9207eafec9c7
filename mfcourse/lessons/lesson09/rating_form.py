"""An explorer control whose value is one user's ratings, with a film search and a star selector."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import traitlets

from mfcourse.explore.explorer import format_status_html
from mfcourse.files.films import build_search_index

from .rating_csv import STARS, Ratings
from .rating_store import RatingStore
from .suggestion_list import OWN_RATINGS_LABEL, search_titles


class RatingForm:
    """Provides the ratings in `store` in a live notebook, and `examples` in stills and decks."""

    def __init__(self, store: RatingStore, examples: Mapping[str, Ratings]) -> None:
        self.label, self.store, self.examples = "ratings of", store, examples
        self.values: Sequence[Any] = list(examples.values())
        self.start: Any = self.values[0]
        self.fields: RatingFields | None = None  # the most recently created widget

    def format_value(self, value: Ratings) -> str:
        return next(
            (name for name, ratings in self.examples.items() if ratings == value), OWN_RATINGS_LABEL
        )

    def create_widget(self) -> tuple[widgets.Widget, widgets.Widget]:
        self.fields = RatingFields(self.store, self.examples)
        return self.fields, self.fields


class RatingFields(widgets.VBox):
    """The form's widgets: native inputs in the order of use, for keyboard operation."""

    value = traitlets.Any()

    def __init__(self, store: RatingStore, examples: Mapping[str, Ratings]) -> None:
        self._store, self._examples, self._is_updating = store, examples, False
        field_options = {"layout": {"width": "98%"}, "style": {"description_width": "4.5em"}}
        self.search = widgets.Text(
            description="search", placeholder="part of a title", **field_options
        )
        self.film = widgets.Select(description="film", rows=4, **field_options)
        stars = [("not rated", None), *((f"{r:g} ★", r) for r in STARS)]
        self.stars = widgets.Dropdown(description="stars", options=stars, **field_options)
        self.profile = widgets.Dropdown(
            description="show", options=[OWN_RATINGS_LABEL, *examples], **field_options
        )
        self.rated = widgets.Select(description="rated", rows=4, **field_options)
        self.remove_button, self.undo_button = (
            widgets.Button(description=d) for d in ("Remove", "Undo")
        )
        self.status = widgets.HTML()
        buttons = widgets.HBox(
            [self.remove_button, self.undo_button], layout={"justify_content": "flex-end"}
        )
        field_groups = [self.search, self.film, self.stars], [self.profile, self.rated, buttons]
        columns = widgets.HBox(
            [widgets.VBox(group, layout={"width": "50%"}) for group in field_groups]
        )
        super().__init__([columns, self.status], layout={"width": "100%"})

        self._search_films()
        self.search.observe(self._create_non_reentrant_handler(self._search_films), "value")
        self.film.observe(self._create_non_reentrant_handler(lambda: None), "value")
        self.stars.observe(
            self._create_non_reentrant_handler(lambda: self._rate_selected_film(self.stars.value)),
            "value",
        )
        self.profile.observe(self._create_non_reentrant_handler(lambda: None), "value")
        self.rated.observe(
            self._create_non_reentrant_handler(lambda: self._set_film_options([self.rated.value])),
            "value",
        )
        self.remove_button.on_click(
            self._create_non_reentrant_handler(lambda: self._rate_selected_film(None))
        )
        self.undo_button.on_click(self._create_non_reentrant_handler(self._undo_last_change))
        self.refresh = self._create_non_reentrant_handler(lambda: None)
        self.refresh()

    def _create_non_reentrant_handler(self, action: Callable[[], None]) -> Callable[..., None]:
        """Return a handler that runs `action` and updates the fields, without re-entering."""

        def handle_event(*_: object) -> None:
            if not self._is_updating:
                self._is_updating = True
                try:
                    action()
                    self._refresh_widgets_from_store()
                finally:
                    self._is_updating = False

        return handle_event

    def _search_films(self) -> None:
        titles, self._search_message = search_titles(build_search_index(), self.search.value)
        self._set_film_options(titles)

    def _set_film_options(self, films: list[str]) -> None:
        self.film.options = films
        self.film.index = 0 if films else None

    def _rate_selected_film(self, stars: float | None) -> None:
        self._store.update_ratings({self.film.value: stars})
        self.profile.value = OWN_RATINGS_LABEL

    def show_student_ratings(self) -> None:
        """Select the student's own ratings, and reload them from the file."""
        self.profile.value = OWN_RATINGS_LABEL
        self.refresh()

    def _undo_last_change(self) -> None:
        self._store.undo_last_change()
        self.profile.value = OWN_RATINGS_LABEL

    def _refresh_widgets_from_store(self) -> None:
        own_ratings, film = self._store.read_ratings(), self.film.value
        displayed = self._examples.get(self.profile.value, own_ratings)
        options = tuple((f"{r:g} ★  {title}", title) for title, r in reversed(displayed.items()))
        if options != self.rated.options:
            self.rated.options = options
        self.rated.value = film if film in displayed else None
        self.stars.value, self.stars.disabled = own_ratings.get(film), film is None
        self.remove_button.disabled = film not in own_ratings or displayed is not own_ratings
        self.undo_button.disabled = not self._store.undo_stack
        not_found_message = f"{self._search_message}\n" if film is None else ""
        self.status.value = format_status_html(not_found_message + self._store.status)
        self.value = dict(displayed)
