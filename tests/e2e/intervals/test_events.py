# SPDX-License-Identifier: MIT
"""Which event cost goes to. In a script, capital letters are the work that must be collected."""

import itertools
import random
from collections import Counter

from harness import product
from harness.script import ScriptCase, work_in


class Events(ScriptCase):
    def assertEvents(self, run, expected):
        self.assertEqual(self.units(run, "event"), expected)

    def test_an_event_begins_at_the_first_call_with_a_new_id(self):
        run = self.play("", "a +Alg@7 B -Alg@7 C !BeginEvent@7 D !EndEvent@7 e")
        self.assertEvents(run, {"1": 3})

    def test_an_open_event_adopts_the_first_new_id(self):
        run = self.play("", "!BeginEvent A +Alg@7 B -Alg@7 !EndEvent c "
                            "!BeginEvent +Alg@8 D -Alg@8 !EndEvent@8 e")
        self.assertEvents(run, {"1": 2, "2": 1})

    def test_an_end_without_an_id_leaves_other_events_open(self):
        self.play("", "!EndEvent a !BeginEvent@7 B !EndEvent C !EndEvent@7 d !EndEvent e")

    def test_an_end_from_inside_hooks_with_its_id_waits_for_the_outermost(self):
        event = ("+Master@N +Seq@N +In@N !BeginEvent@N -In@N A +Out@N !EndEvent@N -Out@N -Seq@N "
                 "+Stream@N B -Stream@N -Master@N c ")
        for settings in "ProfiledAlgs = Master", "ProfiledEvents = 1-":
            run = self.play(f"{settings}\nDumpAfterEachEvent = yes",
                            event.replace("@N", "@0") + event.replace("@N", "@1"))
            self.assertDumps(run, "AB", "AB")
            self.assertEqual(run.journal("warning"), [])

    def test_such_an_incident_does_not_wait(self):
        self.play("ProfiledIntervals = BeginEvent.incident:EndEvent.incident",
                  "+Seq@1 a !BeginEvent@1 B !EndEvent@1 c -Seq@1")

    def test_such_a_hook_that_has_no_after_is_closed_by_the_next_event(self):
        run = self.play("ProfiledAlgs = Alg",
                        "+Alg@1 A !EndEvent@1 !BeginEvent@2 b +Alg@2 C -Alg@2 !EndEvent@2")
        self.assertEvents(run, {"1": 1, "2": 1})
        self.assertRegex(run.stderr, "the end of event 1 closed.*Alg.execute")

    def test_ids_that_count_events_give_their_numbers(self):
        self.play("ProfiledAlgs = Alg\nProfiledEvents = 2",
                  "!FirstEventId@10 +Alg@12 a -Alg@12 +Alg@10 b -Alg@10 "
                  "fork +Alg@11 C -Alg@11 exit +Alg@11 D -Alg@11")

    def test_events_are_numbered_as_they_begin(self):
        run = self.play("", f"!BeginEvent@{2**64 - 1} A !EndEvent@{2**64 - 1} "
                            f"+Alg@0 B B -Alg@0 +Alg@{2**32} C C C -Alg@{2**32} "
                            f"!EndEvent@{2**32} !EndEvent@0")
        self.assertEvents(run, {"1": 1, "2": 2, "3": 3})

    def test_a_forked_child_counts_on(self):
        self.play("ProfiledEvents = 3", "!BeginEvent a !EndEvent !BeginEvent b !EndEvent "
                                        "fork !BeginEvent C !EndEvent !BeginEvent d !EndEvent exit")

    def test_numbers_ranges_and_open_ranges_select(self):
        run = self.play("ProfiledEvents = 1, 2, 4-5, 7-\nIgnoreFirstNEvents = 1",
                        " ".join(f"!BeginEvent {work} !EndEvent" for work in "aBcDEfGH"))
        self.assertEvents(run, dict.fromkeys("24578", 1))

    def test_filters_apply_to_algorithms(self):
        self.play("ProfiledAlgs = Alg\nProfiledEvents = 2",
                  " ".join(f"!BeginEvent +Alg {work} -Alg d !EndEvent" for work in "aBc"))

    def test_run_says_when_a_filter_has_no_effect(self):
        job = "!BeginEvent +Alg A -Alg !EndEvent !BeginEvent +Alg B -Alg !EndEvent"
        for settings in ("ProfiledIntervals = Alg.execute\nProfiledEvents = 2",
                         "ProfiledAlgs = Alg\nProfiledIntervals = Alg.Execute\nProfiledEvents = 2"):
            said = self.play(settings, job).stderr
            self.assertEqual(said.count("ProfiledEvents has no effect on ProfiledIntervals"), 1)
        run = self.play("ProfiledAlgs = Alg\nProfiledIntervals = Alg.start\nIgnoreFirstNEvents = 1",
                        "+Alg.start C -Alg.start " + job.replace(" A ", " a "))
        self.assertNotIn("no effect", run.stderr)
        self.write("own.ini", "ProfiledIntervals = Alg.execute\nIgnoreFirstNEvents = 1")
        for options in ([], ["--native"]):
            run = self.profile(*self.script(f"init-file(own.ini) {job}"), options=options)
            self.assertIn("IgnoreFirstNEvents has no effect on ProfiledIntervals", run.stderr)
        self.assertIn("ProfiledEvents has no effect on what --instr-atstart=yes",
                      self.play("ProfiledEvents = 2", job, options=["--instr-atstart=yes"]).stderr)

    def test_an_execute_outside_events_is_collected_only_without_a_filter(self):
        self.play("ProfiledAlgs = Alg", "+Alg A -Alg")
        self.play("ProfiledAlgs = Alg\nIgnoreFirstNEvents = 1", "+Alg a -Alg")
        self.play("ProfiledAlgs = Alg\nProfiledEvents = 1-5", "+Alg a -Alg")

    def test_an_algorithm_counts_only_its_thread(self):
        self.play("ProfiledAlgs = Alg", "!BeginEvent 2: +Alg A 1: b 3: c 2: D -Alg 1: !EndEvent")

    def test_an_event_counts_every_thread(self):
        run = self.play("", "2: a 1: !BeginEvent B 2: C 3: D !EndEvent 1: e 2: f")
        self.assertEvents(run, {"1": 3})

    def test_threads_all_makes_every_window_count_every_thread(self):
        self.play("ProfiledAlgs = Alg\nProfiledIntervals = Svc.start\nThreads = all",
                  "+Svc.start 2: A 1: -Svc.start 2: b 1: +Alg C 2: D 1: -Alg 2: e")

    def test_a_thread_counts_only_if_its_event_is_admitted(self):
        self.play("ProfiledEvents = 2", "+Alg@10 a 2: +Alg@11 B 1: c -Alg@10 2: D -Alg@11 "
                                        "1: !EndEvent@11 !EndEvent@10")

    def test_other_cost_goes_to_the_sole_open_event_or_to_none(self):
        run = self.play("", "!BeginEvent@1 A !BeginEvent@2 B B B B !EndEvent@1 C C !EndEvent@2")
        self.assertEvents(run, {"1": 1, "2": 2, "(none)": 4})

    def test_a_hook_without_an_id_works_for_the_event_around_it(self):
        run = self.play("", "!BeginEvent@1 +Alg@2 +Tool.run A -Tool.run -Alg@2 "
                            "!EndEvent@1 !EndEvent@2")
        self.assertEvents(run, {"2": 1})

    def test_overlapping_events_that_hop_threads_have_their_own_dumps(self):
        run = self.play("ProfiledAlgs = P, Q\nDumpAfterEachEvent = yes",
                        "2: +P@1 A 3: +P@2 B 2: A -P@1 +P@3 C 3: -P@2 +Q@1 D 1: n 2: -P@3 +Q@2 E "
                        "-Q@2 +Q@3 F 1: !EndEvent@2 3: D -Q@1 1: !EndEvent@1 2: F F -Q@3 "
                        "1: !EndEvent@3")
        self.assertDumps(run, "BE", "AADD", "CFFF")
        self.assertEvents(run, {"1": 4, "2": 2, "3": 4})
        self.assertEqual([work_in(dump.component("Q.execute")) for dump in run.dumps],
                         ["E", "DD", "FFF"])

    def test_zero_forgets_the_costs_of_events(self):
        run = self.play("", "!BeginEvent a !EndEvent !BeginEvent b zero C !EndEvent")
        self.assertEvents(run, {"2": 1})


class RandomSchedules(ScriptCase):
    """Three threads take algorithms from overlapping events, while dumps come at any moment."""

    def schedule(self, chance):
        """Returns a script, and the units of work of each component and of each event."""
        words, by_component, by_event = [], Counter(), Counter()
        stacks = {thread: [] for thread in (1, 2, 3)}
        open_events, numbers = [], itertools.count(1)
        for _ in range(300):
            thread, stack = chance.choice(list(stacks.items()))
            idle = [event for event in open_events
                    if all(event != held for each in stacks.values() for _, held in each)]
            action = chance.choice(["begin", "end", "enter", "enter", "leave", "leave", "leave",
                                    "work", "work", "work", "dump"])
            words.append(f"{thread}:")
            if action == "begin" and len(open_events) < 3:
                open_events.append(next(numbers))
                words.append(f"!BeginEvent@{open_events[-1]}")
            elif action == "end" and idle:
                open_events.remove(idle[-1])
                words.append(f"!EndEvent@{idle[-1]}")
            elif action == "enter" and open_events:
                stack.append((chance.choice("PQR"),
                              stack[0][1] if stack else chance.choice(open_events)))
                words.append("+%s@%d" % stack[-1])
            elif action == "leave" and stack:
                words.append("-%s@%d" % stack.pop())
            elif action == "work":
                words.append("A" if stack else "n")
                by_component.update(f"{name}.execute" for name, _ in stack[-1:])
                by_event.update(str(event) for _, event in stack[-1:])
            elif action == "dump" and chance.random() < 0.2:
                words.append("dump")
        for thread, stack in stacks.items():
            words += [f"{thread}:", *("-%s@%d" % hook for hook in reversed(stack))]
        return " ".join(words), by_component, by_event

    def test_costs_reach_their_component_and_their_event(self):
        for seed, each_event in enumerate(["no", "yes", "no", "yes"]):
            with self.subTest(seed=seed):
                script, by_component, by_event = self.schedule(random.Random(seed))
                run = self.play(f"ProfiledAlgs = [P-R]+\nDumpAfterEachEvent = {each_event}", script)
                self.assertEqual(self.units(run, "component"), by_component)
                self.assertEqual(self.units(run, "event"), by_event)


class Gaudi(ScriptCase):
    """Replays recorded jobs, with work after every call."""

    SERIAL = ("serial", "serial-with-exception")
    CONCURRENT = ("hive", "hive-without-begin-event")

    def replay(self, recording, settings, work_after):
        """`work_after(word)` gives the letter that follows a call, knowing the calls so far."""
        script = ""
        for line in (product.SOURCE_DIR / f"tests/data/gaudi/{recording}.tsv").open():
            thread, verb, name, hook, event = line.split()
            word = {"before": "+", "after": "-", "incident": "!"}[verb] + f"{name}.{hook}"
            word += "" if event == "-" else f"@{event}"
            script += f"{thread}: {word} {work_after(word)} "
        self.assertRegex(script, " [A-Z] ", "the recording has no call that opens a window")
        return self.play(settings, script)

    @staticmethod
    def between(first, last):
        """Collects from each call that starts with `first` to the next that starts with `last`."""
        inside = False

        def work_after(word):
            nonlocal inside
            inside = word.startswith(first) or (inside and not word.startswith(last))
            return "A" if inside else "n"
        return work_after

    def test_each_algorithm_goes_into_the_dump_of_its_event(self):
        def work_after(word):
            return "ABC"[int(word[-1])] if word.startswith("+MyAlg") and "@" in word else "n"

        settings = "ProfiledAlgs = MyAlg_.*\nDumpAfterEachEvent = True"
        self.assertDumps(self.replay("serial", settings, work_after), "AA", "BB", "CC")
        self.assertDumps(self.replay("hive", settings, work_after), "AA", "CC", "BB")
        run = self.replay("hive-without-begin-event", settings, work_after)
        self.assertEqual(sorted(work_in(dump) for dump in run.dumps), ["AA", "BB", "CC"])

    def test_whole_events(self):
        for recording in self.SERIAL:
            run = self.replay(recording, "", self.between("!BeginEvent", "!EndEvent"))
            self.assertEqual(run.journal("warning"), [])

    def test_concurrent_events_from_their_first_call_to_their_end(self):
        def work_after(word):
            event = word.partition("@")[2]
            (open_events.discard if word.startswith("!EndEvent") else open_events.add)(event)
            return "A" if open_events - {""} else "n"

        for recording in self.CONCURRENT:
            open_events = set()
            self.assertEqual(self.replay(recording, "", work_after).journal("warning"), [])

    def test_a_sequencer_with_one_of_its_members(self):
        for recording in self.SERIAL:
            self.replay(recording, "ProfiledAlgs = Inner, MyAlg_1",
                        self.between("+Inner.Execute", "-Inner.Execute"))

    def test_an_interval_across_initialisation(self):
        for recording in self.SERIAL + self.CONCURRENT:
            self.replay(recording, "ProfiledIntervals = Ns::Alg.Tool.initialize:Last.start",
                        self.between("+Ns::Alg.Tool.Initialize", "-Last.Start"))
