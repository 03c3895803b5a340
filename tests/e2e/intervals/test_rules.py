# SPDX-License-Identifier: MIT
"""What the settings select. In a script, capital letters are the work that must be collected."""

from harness.script import ScriptCase, work_in


class Table(ScriptCase):
    """One thread, so that all of this also holds when the library drives stock callgrind."""

    def test_no_selection_collects_each_event(self):
        self.play("", "+Alg.initialize a -Alg.initialize !BeginEvent B +Alg C -Alg D !EndEvent e "
                      "!BeginEvent F !EndEvent g")

    def test_algorithms_collect_execute_with_all_that_it_calls(self):
        self.play('ProfiledAlgs = ["MyAlg_.*", "Fitter"]',
                  "+MyAlg_1.initialize a -MyAlg_1.initialize !BeginEvent b "
                  "+MyAlg_1 C +Tool.run D -Tool.run E -MyAlg_1 f +Other g -Other "
                  "+MyAlg_2 H -MyAlg_2 +Fitter I -Fitter !EndEvent")

    def test_one_point_collects_that_hook_of_each_match(self):
        self.play("ProfiledIntervals = Alg_.*.initialize",
                  "a +Alg_1.initialize B -Alg_1.initialize c +Other.initialize d -Other.initialize "
                  "+Alg_2.initialize E -Alg_2.initialize !BeginEvent +Alg_1 f -Alg_1 !EndEvent")

    def test_two_points_collect_from_before_one_until_after_the_other(self):
        self.play("ProfiledIntervals = First.initialize:Last.finalize",
                  "a +First.initialize B -First.initialize C +Last.initialize D -Last.initialize "
                  "+Last.finalize E -Last.finalize f")

    def test_an_end_that_never_comes_collects_to_the_end_of_the_process(self):
        self.play("ProfiledIntervals = Alg.initialize:xxx.yyy",
                  "a +Alg.initialize B -Alg.initialize C +Alg.finalize D -Alg.finalize E")

    def test_between_two_incidents(self):
        self.play("ProfiledIntervals = BeginRun.incident:EndRun.incident",
                  "a !BeginRun B !BeginEvent C !EndEvent !EndRun d !BeginRun E !EndRun f")

    def test_a_sequencer_and_its_member_are_counted_once(self):
        self.play("ProfiledAlgs = Seq, Member", "+Seq A +Member B -Member C +Other D -Other -Seq e")

    def test_windows_of_all_kinds_overlap(self):
        self.play("ProfiledAlgs = Alg\nProfiledIntervals = P.go:R.go, Q.go:S.go",
                  "a +P.go B -P.go +Q.go C -Q.go +Alg D -Alg +R.go -R.go E +S.go -S.go f "
                  "+Alg G -Alg h")

    def test_the_first_events_can_be_ignored(self):
        self.play("IgnoreFirstNEvents = 2",
                  "!BeginEvent a !EndEvent !BeginEvent b !EndEvent !BeginEvent C !EndEvent d")

    def test_a_dump_after_each_event(self):
        run = self.play("ProfiledAlgs = Alg\nDumpAfterEachEvent = True",
                        "!BeginEvent +Alg A -Alg b !EndEvent !BeginEvent +Alg C C -Alg !EndEvent")
        self.assertEqual([work_in(dump) for dump in run.dumps[:2]], ["A", "CC"])

    def test_a_dump_after_each_interval_and_named_incident(self):
        run = self.play("ProfiledIntervals = Alg.start\nDumpAfterIncident = Mark",
                        "+Alg.start A !Mark B !Other C -Alg.start +Alg.start D -Alg.start")
        self.assertEqual([work_in(dump) for dump in run.dumps[:3]], ["A", "BC", "D"])


class TableUnderCallgrind(Table):
    def launch(self, command, settings):
        return self.callgrind(*command, options=["--instr-atstart=no", "--separate-recs=1"],
                              env={"ALGPROF_CONFIG": str(self.write("settings.ini", settings))})


class Names(ScriptCase):
    def test_hooks_ignore_case(self):
        run = self.play("ProfiledAlgs = Alg\nProfiledIntervals = Alg.INITIALIZE",
                        "+Alg.Initialize A -Alg.initialize b +Alg.Execute C -Alg.EXECUTE d")
        self.assertEqual(self.units(run, "component"), {"Alg.initialize": 1, "Alg.execute": 1})

    def test_any_word_is_a_hook(self):
        self.play("ProfiledIntervals = Alg.warm_up2", "+Alg.warm_up2 A -Alg.warm_up2 +Alg b -Alg")

    def test_a_pattern_matches_the_whole_name_and_its_case(self):
        self.play("ProfiledAlgs = Alg|Fit",
                  "+Alg2 a -Alg2 +MyFit b -MyFit +alg c -alg +Alg D -Alg +Fit E -Fit")

    def test_patterns_are_perl_style(self):
        self.play(r"ProfiledAlgs = (?!Alg_13)Alg_\d{1,2}, (?i)fitter",
                  "+Alg_7 A -Alg_7 +Alg_13 b -Alg_13 +Alg_123 c -Alg_123 +FITTER D -FITTER")

    def test_points_with_dots_and_colons(self):
        self.play("ProfiledIntervals = Ns::Alg.Tool.initialize:Ns::Alg.finalize, (?:P|Q).start",
                  "+Ns::Alg.initialize a -Ns::Alg.initialize +Ns::Alg.Tool.initialize B "
                  "-Ns::Alg.Tool.initialize C +Ns::Alg.finalize -Ns::Alg.finalize d "
                  "+P.start E -P.start f +Q.start G -Q.start")

    def test_the_names_of_incidents_are_literal(self):
        self.play("ProfiledIntervals = Go+.incident:St*p.incident",
                  "!Goo a !Go+ B !Sttp C !St*p d")

    def test_what_never_matched_is_warned_of_with_the_nearest_names(self):
        run = self.play("ProfiledAlgs = TrackFiter, Alg\nProfiledIntervals = Geometri.start\n"
                        "DumpAfterIncident = EndRunn",
                        "+Geometry.start a -Geometry.start +TrackFitter b -TrackFitter "
                        "+Alg C -Alg !EndRun")
        for wrong, right in [("TrackFiter", "TrackFitter"), ("Geometri", "Geometry"),
                             ("EndRunn", r"EndRun\b")]:
            self.assertRegex(run.stderr, f"{wrong}.*{right}")

    def test_an_end_that_never_matched_is_only_noted(self):
        run = self.play("ProfiledIntervals = Alg.start:xxx.yyy", "+Alg.start A -Alg.start B")
        lines = [line for line in run.stderr.splitlines() if "xxx.yyy" in line]
        self.assertRegex("\n".join(lines), "to the end")
        self.assertNotRegex("\n".join(lines), "(?i)warning|nearest")

    def test_a_match_in_any_process_is_enough(self):
        run = self.play("ProfiledAlgs = InChild, InParent",
                        "fork +InChild A -InChild exit +InParent B -InParent")
        self.assertNotRegex(run.stderr, "(?i)warning|never")
        self.assertEqual(self.report(run, "component")["warnings"], [])


class Intervals(ScriptCase):
    def test_they_reopen(self):
        run = self.play("ProfiledIntervals = P.go:Q.go",
                        "+P.go A -P.go +Q.go B -Q.go c +P.go D -P.go +Q.go -Q.go e")
        self.assertDumps(run, "AB", "D")
        self.assertEqual(self.rows(run, "interval")["P.go:Q.go"]["calls"], 2)

    def test_one_point_counts_only_its_thread(self):
        self.play("ProfiledIntervals = Alg.start", "2: +Alg.start A 1: b 3: c 2: D -Alg.start e")

    def test_the_same_text_twice_is_one_point(self):
        self.play("ProfiledIntervals = Alg.start:Alg.start", "+Alg.start A 2: b 1: -Alg.start c")

    def test_the_outermost_match_closes_one_point(self):
        run = self.play("ProfiledIntervals = .*.start",
                        "+Outer.start A +Inner.start B -Inner.start C -Outer.start d")
        self.assertDumps(run, "ABC")

    def test_one_point_is_open_on_each_thread_for_itself(self):
        self.play("ProfiledIntervals = Alg.start",
                  "+Alg.start A 2: +Alg.start B 1: -Alg.start c 2: D -Alg.start e")

    def test_two_points_count_every_thread(self):
        run = self.play("ProfiledIntervals = P.go:Q.go",
                        "2: a 1: +P.go -P.go B 2: C C 3: +Q.go D D D -Q.go 1: e 2: f")
        self.assertEqual(sorted(self.units(run, "thread").values()), [1, 2, 3])

    def test_further_starts_are_ignored_and_the_first_end_closes(self):
        self.play("ProfiledIntervals = P.go:Q.*.go",
                  "+P.go A -P.go +P.go B -P.go +Q1.go C +Q2.go D -Q2.go e -Q1.go f")

    def test_an_end_with_nothing_open_does_nothing(self):
        run = self.play("ProfiledIntervals = P.go:Q.go",
                        "+Q.go a -Q.go b +P.go C -P.go +Q.go -Q.go d +Q.go e -Q.go")
        self.assertDumps(run, "C")

    def test_each_has_a_row_even_where_they_overlap(self):
        run = self.play("ProfiledIntervals = P.go:R.go, Q.go",
                        "+P.go A -P.go +Q.go B C -Q.go +R.go D -R.go")
        self.assertEqual(self.units(run, "interval"), {"P.go:R.go": 4, "Q.go": 2})

    def test_a_bracketed_incident_has_its_listeners_inside(self):
        run = self.play("ProfiledIntervals = BeginRun.incident:EndRun.incident",
                        "a +BeginRun.incident B -BeginRun.incident C "
                        "+EndRun.incident D -EndRun.incident e")
        self.assertDumps(run, "BCD")

    def test_event_filters_do_not_apply(self):
        self.play("ProfiledIntervals = Alg.execute\nProfiledAlgs = Other\nIgnoreFirstNEvents = 1",
                  "!BeginEvent +Alg A -Alg +Other b -Other !EndEvent "
                  "!BeginEvent +Alg C -Alg +Other D -Other !EndEvent")


class Costs(ScriptCase):
    def test_cost_belongs_to_the_innermost_hook(self):
        run = self.play("", "!BeginEvent A +Seq B +Alg C C +Tool.run D -Tool.run -Alg E -Seq "
                            "+Alg F -Alg !EndEvent")
        owners = {"(none)": "A", "Seq.execute": "BE", "Alg.execute": "CCF", "Tool.run": "D"}
        self.assertEqual({name: work_in(run.component(name)) for name in owners}, owners)
        self.assertEqual(self.units(run, "component"),
                         {name: len(work) for name, work in owners.items()})
        inclusive = self.units(run, "component", "inclusive")
        self.assertEqual((inclusive["Seq.execute"], inclusive["Alg.execute"]), (5, 4))
        self.assertEqual(self.rows(run, "component")["Alg.execute"]["calls"], 2)

    def test_each_thread_has_its_own_innermost_hook(self):
        run = self.play("", "!BeginEvent +P A 2: B +Q C 1: D -P 2: E -Q 1: !EndEvent")
        self.assertEqual(work_in(run.component("P.execute")), "AD")
        self.assertEqual(work_in(run.component("Q.execute")), "CE")

    def test_a_hook_opened_before_the_window_owns_its_cost(self):
        run = self.play("", "+Loop.run a !BeginEvent B !EndEvent c -Loop.run")
        self.assertEqual(work_in(run.component("Loop.run")), "B")

    def test_instances_have_their_own_function_costs(self):
        run = self.play("ProfiledAlgs = Alg_.", "+Alg_1 A -Alg_1 +Alg_2 A A A -Alg_2")
        for name, cost in [("Alg_1", 100_000), ("Alg_2", 300_000)]:
            rows = self.rows(run, "function", "--component", name)
            self.assertEqual(rows["work_a"]["self"], {"Ir": cost})

    def test_a_component_is_the_caller_of_its_code(self):
        run = self.play("ProfiledAlgs = Seq", "+Seq A +Alg B B -Alg -Seq +Seq A -Seq")
        self.assertEqual(run.callers("Seq.execute"), {"perform": 2})
        self.assertEqual(run.callers("Alg.execute"), {"Seq.execute": 1})
        self.assertEqual(run.arc("Seq.execute", "work_a"), (2, 200_000))
        self.assertEqual(run.arc("Alg.execute", "work_b"), (2, 200_000))
        self.assertEqual(run.inclusive("main"), run.total())

    def test_a_component_inside_itself_is_counted_once(self):
        run = self.play("ProfiledAlgs = Alg", "+Alg A +Alg B -Alg C -Alg d")
        self.assertEqual(self.units(run, "component", "inclusive")["Alg.execute"], 3)

    def test_an_after_closes_inner_hooks_and_names_them(self):
        run = self.play("ProfiledAlgs = Thrower", "+Seq a +Thrower B +Tool.run C -Seq d")
        self.assertIn("Thrower.execute", str(run.journal("warning")))
        self.assertIn("Tool.run", str(run.journal("warning")))
        self.assertRegex(run.stderr, "(?i)warning.*Thrower")

    def test_the_end_of_an_event_closes_its_execute_hooks_and_names_them(self):
        run = self.play("ProfiledAlgs = Alg\nProfiledIntervals = Later.go",
                        "+Loop.run !BeginEvent +Alg A +Tool.run B !EndEvent c "
                        "+Later.go D -Later.go -Loop.run")
        warnings = str(run.journal("warning"))
        self.assertIn("Alg.execute", warnings)
        self.assertIn("Tool.run", warnings)
        self.assertNotIn("Loop", warnings)

    def test_the_end_of_an_event_closes_hooks_on_other_threads(self):
        self.play("ProfiledAlgs = Alg",
                  "2: +Alg@1 A 3: +Alg@2 B 1: !EndEvent@1 2: c 3: D -Alg@2 e")

    def test_an_after_with_no_before_is_harmless(self):
        run = self.play("ProfiledAlgs = Alg", "-Alg a +Alg B -Other C -Alg.start D -Alg e -Alg f")
        self.assertEqual(work_in(run.component("Alg.execute")), "BCD")

    def test_a_window_ends_with_its_thread(self):
        self.play("ProfiledAlgs = Alg\nThreads = all", "2: +Alg A 1: B join(2) c")

    def test_self_costs_add_up_in_every_view(self):
        run = self.play("", "!BeginEvent A +Alg B 2: C 1: -Alg !EndEvent !BeginEvent D !EndEvent")
        for view in ("component", "function", "line", "object", "event", "dump", "thread",
                     "process"):
            report = self.report(run, view)
            self.assertEqual(report["totals"], {"Ir": run.total()}, view)
            self.assertEqual(sum(row["self"]["Ir"] for row in report["rows"]), run.total(), view)


class Dumps(ScriptCase):
    def test_by_default_events_make_one_dump_at_exit(self):
        self.assertDumps(self.play("", "!BeginEvent A !EndEvent !BeginEvent B !EndEvent"), "AB")

    def test_algorithms_are_not_intervals(self):
        self.assertDumps(self.play("ProfiledAlgs = Alg", "+Alg A -Alg +Alg B -Alg"), "AB")

    def test_dumps_after_intervals_can_be_turned_off(self):
        run = self.play("ProfiledIntervals = P.go\nDumpAfterEachInterval = False",
                        "+P.go A -P.go +P.go B -P.go")
        self.assertDumps(run, "AB")

    def test_one_call_makes_one_dump_that_names_all_its_causes(self):
        run = self.play("ProfiledIntervals = P.go:EndEvent.incident, Q.go:EndEvent.incident\n"
                        "DumpAfterEachEvent = yes\nDumpAfterIncident = EndEvent",
                        "!BeginEvent +P.go A -P.go +Q.go B -Q.go !EndEvent")
        self.assertDumps(run, "AB")
        for cause in ("P.go:EndEvent", "Q.go:EndEvent", r"(?i)event 1\b", "(?i)incident EndEvent"):
            self.assertRegex(run.dumps[0].trigger, cause)

    def test_only_admitted_events_are_dumped(self):
        run = self.play("DumpAfterEachEvent = yes\nProfiledEvents = 2",
                        "!BeginEvent a !EndEvent !BeginEvent B !EndEvent !BeginEvent c !EndEvent")
        self.assertDumps(run, "B")

    def test_events_are_dumped_when_intervals_select(self):
        run = self.play("ProfiledIntervals = P.go:xxx.yyy\nDumpAfterEachEvent = yes",
                        "+P.go A -P.go !BeginEvent B !EndEvent !BeginEvent C !EndEvent D")
        self.assertDumps(run, "AB", "C", "D")

    def test_a_bracketed_incident_dumps_at_its_after(self):
        run = self.play("DumpAfterIncident = Mark",
                        "!BeginEvent A +Mark.incident B -Mark.incident C !EndEvent")
        self.assertDumps(run, "AB", "C")

    def test_a_requested_dump_is_written_even_when_empty(self):
        run = self.play("DumpAfterIncident = Mark", "a !Mark b dump(by-hand) c")
        self.assertEqual([dump.total() for dump in run.dumps], [0, 0])
        self.assertIn("Mark", run.dumps[0].trigger)
        self.assertIn("by-hand", run.dumps[1].trigger)

    def test_no_dump_at_exit_without_cost(self):
        self.assertDumps(self.play("ProfiledAlgs = Alg", "a +Other b -Other"))

    def test_a_dump_inside_a_hook_adds_no_call(self):
        run = self.play("ProfiledAlgs = Alg", "+Alg A dump B dump C -Alg")
        self.assertDumps(run, "A", "B", "C")
        self.assertEqual(self.rows(run, "component")["Alg.execute"]["calls"], 1)
        self.assertEqual(run.callers("Alg.execute"), {"perform": 1})

    def test_names_sort_in_order(self):
        run = self.play("", "start " + " ".join(f"{letter} dump" for letter in "ABCDEFGHIJKL"))
        self.assertDumps(run, *"ABCDEFGHIJKL", "")
        self.assertEqual([int(dump.field("part")) for dump in run.dumps], list(range(1, 14)))
        self.assertEqual(len({dump.field("cmd") for dump in run.dumps}), 1)
