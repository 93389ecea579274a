"""Time one job through each of the interfaces other than `processing.run`."""

import json
import os
import shutil
import subprocess

import geopandas as gpd
from qgis.core import QgsProcessingModelChildParameterSource as Source

from benchmarks.common import FOLDER
from benchmarks.files import output_files, timed
from pipkq_plugin import api
from pipkq_plugin.api.signatures import keywords
from pipkq_plugin.core.jobs import JOBS
from scripts import package
from scripts.models import Model
from tests.desktop.launch import launch

CANCEL_AT = (0.1, 0.3, 0.5, 0.7, 0.85)  # shares of a run


def through_the_api(name, parameters):
    """Read the files as frames, and make the default outputs. Nothing is written."""

    def frame(address):
        path, _, where = address.partition("|subset=")
        return gpd.read_file(path, where=where or None, layer=0, use_arrow=True)

    def call():
        layers = {each.id for each in JOBS[name].layers}
        given = {
            keyword: frame(value) if each.id in layers else value
            for keyword, each in keywords(JOBS[name]).items()
            if (value := parameters.get(each.id)) is not None
        }
        if "dataset_name" in keywords(JOBS[name]):
            given["dataset_name"] = "timings"
        result = getattr(api, name)(**given)
        return [getattr(result, output.lower()) for output in output_files(name)]

    return timed(call)[0]


def through_a_model(name, parameters):
    """Run a model whose one step is the algorithm, with the default outputs."""
    import processing  # noqa: PLC0415

    model, outputs = Model(name, ""), output_files(name)
    values = {key: Source.fromStaticValue(value) for key, value in parameters.items()}
    model.step(f"pipkq:{name}", values, {output: output for output in outputs})
    model.model.updateDestinationParameters()
    paths = {
        each.name(): outputs[each.description()]
        for each in model.model.destinationParameterDefinitions()
    }
    return timed(lambda: processing.run(model.model, paths))[0]


def through_qgis_process(name, parameters):
    environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(FOLDER / "config")}
    plugins = FOLDER / "config/profiles/default/python/plugins"
    shutil.unpack_archive(package.build_zip(FOLDER, {}), plugins)
    subprocess.run(
        ["qgis_process", "plugins", "enable", package.PACKAGE],
        env=environment,
        capture_output=True,
        check=False,
    )
    command, text = (
        ["qgis_process", "run", f"pipkq:{name}", "-"],
        json.dumps({"inputs": parameters}),
    )
    return timed(
        lambda: subprocess.run(
            command, input=text, env=environment, text=True, capture_output=True, check=True
        )
    )[0]


def through_dialogs(jobs):
    """Return what `stopwatch.py` saw of each (name, parameters) in the real desktop."""
    jobs = [(name, parameters, CANCEL_AT) for name, parameters in jobs]
    return launch(FOLDER / "desktop", "stopwatch.py", 3000, jobs=jobs)["runs"]
