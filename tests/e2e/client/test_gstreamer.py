# SPDX-License-Identifier: MIT
"""The tracer, in pipelines of GStreamer's stock elements."""

import shutil
import unittest

from harness import product
from harness.case import Case

PLUGIN = product.LIB_DIR / "gstreamer-1.0/libgstalgprof.so"
LAUNCH = shutil.which("gst-launch-1.0")
BUFFERS = 12
SIZE = 50_000
SOURCE = f"fakesrc num-buffers={BUFFERS} sizetype=fixed sizemax={SIZE} filltype=zero"


@unittest.skipUnless(PLUGIN.exists(), "algprof was built without GStreamer")
@unittest.skipUnless(LAUNCH, "gst-launch-1.0 is not installed")
class Pipelines(Case):
    def launch(self, pipeline, settings):
        variables = {"GST_TRACERS": "algprof", "GST_REGISTRY": str(self.directory / "registry")}
        # Scanning the plug-ins takes far longer under Valgrind. This run also has no profiler.
        self.execute(LAUNCH, *pipeline.split(),
                     env={**variables, "GST_PLUGIN_PATH": str(PLUGIN.parent)})
        run = self.profile(LAUNCH, *pipeline.split(), settings=settings, env=variables)
        self.assertNotIn("warning", run.stderr)
        return run

    def calls(self, run):
        return {name: row["calls"] for name, row in self.rows(run, "component").items()}

    def test_one_element_is_profiled_by_its_instance_name(self):
        run = self.launch(f"{SOURCE} ! tee name=t t. ! queue ! fakesink name=quiet "
                          "t. ! queue ! filesink name=mine location=out buffer-mode=unbuffered",
                          "ProfiledAlgs = mine")
        self.assertEqual((self.directory / "out").stat().st_size, BUFFERS * SIZE)
        self.assertEqual(self.calls(run), {"mine.execute": BUFFERS})
        self.assertEqual(self.rows(run, "function")["writev"]["calls"], BUFFERS)
        self.assertEqual(set(self.rows(run, "event")), {str(n + 1) for n in range(BUFFERS)})

    def test_an_event_follows_its_buffer_through_queues(self):
        run = self.launch(f"{SOURCE} ! queue ! identity name=middle ! queue ! fakesink name=end",
                          "ProfiledAlgs = end\nProfiledEvents = 3, 7-8\nDumpAfterEachEvent = yes")
        self.assertEqual(self.calls(run), {"end.execute": 3})
        self.assertEqual(set(self.rows(run, "event")), {"3", "7", "8"})
        self.assertEqual([row["calls"] for row in self.rows(run, "dump").values()], [1, 1, 1])

    def test_what_an_element_pushes_to_is_nested_in_it(self):
        run = self.launch(f"{SOURCE} ! identity name=before ! ( name=box identity name=inner ) "
                          "! fakesink name=end", "ProfiledAlgs = box")
        self.assertEqual(self.calls(run), {f"{name}.execute": BUFFERS
                                           for name in ("box", "inner", "end")})

    def test_state_changes_are_start_and_stop(self):
        run = self.launch(f"{SOURCE} ! identity name=it ! fakesink",
                          "ProfiledIntervals = it.start, it.stop")
        # Null, ready, paused and playing.
        self.assertEqual(self.calls(run), {"it.start": 3, "it.stop": 3})

    def test_a_source_that_is_pulled_from_is_a_component(self):
        run = self.launch(f"{SOURCE} name=source can-activate-pull=true ! fakesink "
                          "can-activate-pull=true can-activate-push=false", "ProfiledAlgs = source")
        # The last pull finds the end.
        self.assertEqual(self.calls(run), {"source.execute": BUFFERS + 1})
