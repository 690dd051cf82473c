"""Every name that release 0.1.0 documented is still there. More may be added."""

import json
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest
import typer

from artglance import ArtglanceError
from artglance_edge.cli.arguments import make_parser
from artglance_server.cli.main import build
from artglance_server.settings import Settings
from tests.formats import observing
from tests.serving import Server

RELEASED = json.loads((Path(__file__).parent / "v1/names.json").read_text())
# A name that ends in = is a parameter.
PYTHON = {
    "artglance:ArtglanceError": "code",
    "artglance:Collection": "add remove",
    "artglance:Match": "painting confidence outline",
    "artglance:Options": "min_score= patience= near_detail= ample_detail= look_alike_ratio= "
    "same_region=",
    "artglance:Painting": "id= title= artist= date= medium= room= description= link= credit= "
    "rights= show_from= show_until= extra= translations=",
    "artglance:Recognizer": "collection= options=",
    "artglance:Recognizer.recognize": "photo= find= rooms= today=",
    "artglance:Result": "matches suggestions hint width height revision timings_ms to_dict",
    "artglance:Suggestion": "painting reason",
    "artglance_edge:Event": "painting thumbnail result to_dict",
    "artglance_edge:Fonts": "",
    "artglance_edge:Frame.nv21": "data= width= height=",
    "artglance_edge:Frame.of": "bgr=",
    "artglance_edge:Glasses": "bundle= language= tap_only= server= key= rooms= name= "
    "sync_seconds= options= tap outline close",
    "artglance_edge:Glasses.see": "frame= at=",
    "artglance_edge:LiveOptions": "search_seconds= recheck_seconds= idle_seconds= "
    "unconfirmed_seconds= let_go_seconds= hidden_seconds= sure_confidence= switch_ratio= "
    "min_tracking= min_change= min_sharpness= blur_seconds=",
    "artglance_edge:draw_card": "",
    "artglance_edge:sync": "url= bundle= key= rooms= name=",
    "artglance_server.lab.operators:Operator": "load",
    "artglance_server.lab.operators:weighted_by": "",
}


def lost(kind, names):
    return sorted(set(RELEASED[kind]).difference(names))


@pytest.mark.parametrize("path", PYTHON)
def test_python(path):
    thing = pkgutil.resolve_name(path)
    assert [name for name in PYTHON[path].split() if not observing.has(thing, name)] == []


def test_commands_and_options():
    ours = observing.commands(typer.main.get_command(build()))
    assert lost("commands", [*ours, *observing.edge_commands(make_parser())]) == []


def test_settings():
    assert lost("settings", Settings.model_fields) == []


def test_calls_and_their_parameters(tmp_path):
    with Server(tmp_path) as server:
        assert lost("calls", observing.calls(server.client.get("/openapi.json").json())) == []


def test_error_codes():
    for module in ("artglance_edge.errors", "artglance_server.api.app"):
        import_module(module)
    assert lost("error_codes", observing.error_codes(ArtglanceError)) == []
