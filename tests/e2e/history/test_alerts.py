# SPDX-License-Identifier: MIT
"""Alerts, as they arrive at real servers. A run that has grown by 10% gives the occasion."""

import contextlib
import json

from harness import product, servers
from harness.case import Case
from harness.made_up import write_run
from harness.servers import PASSWORD, TOKEN, USER

MAIL = "MailFrom = ci@example.org\nMailTo = a@example.org\nMailServer = $SERVER\n"
LOGIN = f"MailUser = {USER}\nMailPassword = ${{SMTP_PASSWORD}}\n"
TRUST = "CAFile = ca.pem\n"
HOOK = "Webhook = $HOOK\n"


class AlertCase(Case):
    def profile_of(self, name, cost, function="fit"):
        return self.write(name, f"events: Ir\nfl=job.c\nfn={function}\n1 {cost}\n")

    def regress(self, alerts, *arguments, status=3, cost=1_100_000, function="fit", **env):
        """From another directory, since CAFile is relative to the file."""
        rules = self.write("rules.ini", f"[alerts]\n{alerts}")
        baseline = ["--baseline", self.profile_of("old", 1_000_000, function)]
        done = self.algprof("regress", "--rules", rules, *(arguments or baseline),
                            self.profile_of("new", cost, function), status=status, cwd="/",
                            env={"SMTP_PASSWORD": PASSWORD, **env})
        for secret in ("s3cr3t", TOKEN):
            self.assertNotIn(secret, done.stdout + done.stderr)
        if status == 3:
            self.assertIn("+10.0", done.stdout)
        return done.stderr


class ServedCase(AlertCase):
    def setUp(self):
        if servers.why_no_alerts():
            self.skipTest(servers.why_no_alerts())
        super().setUp()
        self.tls = servers.certified(self.directory / "ca.pem")
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.serve = stack.enter_context


class Mail(ServedCase):
    def test_starttls_with_a_login(self):
        box = self.serve(servers.mail_server(starttls=self.tls))
        more = 'MailTo = ["The B team <b@example.org>", "c@example.org"]\n'
        self.assertEqual(self.regress(MAIL + more + LOGIN + TRUST, SERVER=box.address), "")
        mail, = box.mails
        everyone = ["a@example.org", "b@example.org", "c@example.org"]
        self.assertEqual((mail.sender, mail.recipients, mail.is_encrypted, box.logins),
                         ("ci@example.org", everyone, True, [[USER, PASSWORD]]))
        self.assertEqual([to.addr_spec for to in mail.message["To"].addresses], everyone)
        self.assertIn("Regression", mail.message["Subject"])
        self.assertIsNotNone(mail.message["Date"].datetime)
        self.assertRegex(mail.text, r"\+100,000.* fit")

    def test_implicit_tls(self):
        box = self.serve(servers.mail_server(implicit=self.tls))
        self.regress(MAIL + LOGIN + TRUST, SERVER=f"smtps://{box.address}")
        self.regress(MAIL + LOGIN + TRUST + "mailtls = Implicit", SERVER=box.address)
        self.assertEqual([mail.is_encrypted for mail in box.mails], [True, True])

    def test_a_password_goes_in_the_clear_only_with_leave(self):
        box = self.serve(servers.mail_server())
        self.assertIn("does not offer STARTTLS", self.regress(MAIL + LOGIN, SERVER=box.address))
        plain = MAIL + LOGIN + "MailTLS = none\n"
        self.assertIn("PasswordInClear", self.regress(plain, SERVER=box.address, status=2))
        self.assertEqual((box.logins, box.mails), ([], []))
        self.regress(plain + "PasswordInClear = yes", SERVER=box.address)
        self.assertEqual((box.logins, box.mails[0].is_encrypted), ([[USER, PASSWORD]], False))

    def test_a_server_that_cannot_prove_its_name_gets_nothing(self):
        other = servers.certified(self.directory / "other.pem", "DNS:other.invalid")
        for how, trust, cause in (({"starttls": self.tls}, "", "certificate is not trusted"),
                                  ({"implicit": self.tls}, "MailTLS = implicit", "not trusted"),
                                  ({"starttls": other}, "CAFile = other.pem", "another host"),
                                  ({"starttls": self.tls}, "CAFile = none.pem", "none.pem")):
            with self.subTest(trust), servers.mail_server(**how) as box:
                self.assertIn(cause, self.regress(MAIL + LOGIN + trust, SERVER=box.address))
                self.assertEqual((box.logins, box.mails), ([], []))

    def test_a_refusal_is_reported_and_spares_the_rest(self):
        box = self.serve(servers.mail_server(starttls=self.tls))
        hook = self.serve(servers.web_server())
        said = self.regress(MAIL + LOGIN + TRUST + HOOK, SERVER=box.address, HOOK=hook.url,
                            SMTP_PASSWORD="an old s3cr3t")
        self.assertIn("did not accept MailUser and MailPassword", said)
        self.assertEqual((box.mails, len(hook.bodies)), ([], 1))
        said = self.regress(MAIL + "MailTo += gone@example.org, b@example.org\n" + TRUST,
                            SERVER=box.address)
        self.assertRegex(said, r"\A[^\n]*for gone@example.org: .* 550\n\Z")
        self.assertEqual([mail.recipients for mail in box.mails],
                         [["a@example.org"], ["b@example.org"]])

    def test_text_adds_no_header_and_does_not_end_the_message(self):
        box = self.serve(servers.mail_server(starttls=self.tls))
        function = "größe\udcff" + "x" * 2000
        for project, shown in (("p\r\nBcc: b@example.org\r\n\r\n.\r\nQUIT", "Bcc: b@example.org"),
                               ("=?UTF-8?Q?=0D=0ABcc:_b?=", "=?UTF-8?Q?=0D=0ABcc:_b?="),
                               ("größe" * 90, "größe" * 20)):
            where = ["--db", self.directory / "db", "--project", project, "--experiment", "e"]
            self.algprof("db", "add", *where, self.profile_of("old", 1_000_000, function))
            self.regress(MAIL + TRUST, *where, function=function, SERVER=box.address)
            mail = box.mails.pop()
            self.assertEqual((box.mails, mail.recipients), ([], ["a@example.org"]))
            self.assertCountEqual(map(str.lower, mail.message.keys()), [
                "date", "from", "to", "subject", "message-id", "auto-submitted", "mime-version",
                "content-type"])
            self.assertIn(shown, mail.message["Subject"])
            self.assertIn("größe\\xff", mail.text)
            self.assertIn("algprof db accept", mail.text)  # the last line
            self.assertTrue(mail.raw.isascii())
            self.assertLessEqual(max(map(len, mail.raw.split(b"\r\n"))), 998)

    def test_addresses_from_the_environment_are_checked_too(self):
        box = self.serve(servers.mail_server(starttls=self.tls))
        for address in ("a@example.org\r\nBcc: b@example.org", "a@example.org> NOTIFY=NEVER", ","):
            said = self.regress(MAIL.replace("a@example.org", "$TO") + TRUST, SERVER=box.address,
                                TO=address)
            self.assertIn("cannot send the alert by mail: MailTo", said)
        self.assertEqual(box.mails, [])

    def test_a_libcurl_without_smtp_is_named_even_before_there_is_an_alert(self):
        box, hook = self.serve(servers.mail_server()), self.serve(servers.web_server())
        alerts = MAIL + "MailTLS = none\n" + HOOK
        env = {"SERVER": box.address, "HOOK": hook.url,
               "LD_PRELOAD": str(product.build("curl_without_smtp.c", "-shared", "-fPIC"))}
        cause = "this system's libcurl has no SMTP; .* libcurl-minimal"
        self.assertRegex(self.regress(alerts, cost=1_000_000, status=0, **env),
                         f"rules.ini:4: no mail can be sent: {cause}")
        self.assertRegex(self.regress(alerts, **env), f"cannot send the alert by mail: {cause}")
        self.assertEqual(self.regress(HOOK, **env), "")
        self.assertEqual((box.mails, len(hook.bodies)), ([], 2))
        nightly = self.write("e.ini", f"[job a]\nProject = p\nCommand = true\n[alerts]\n{alerts}")
        self.assertRegex(self.algprof("experiment", "-n", nightly, env=env).stderr, cause)


class Secrets(ServedCase):
    def test_no_alert_has_those_of_the_job(self):
        box, hook = self.serve(servers.mail_server()), self.serve(servers.web_server())
        old, new = (self.write(name, f"cmd: {name} --token SECRET1 ftp://me:SECRET2@host\n"
                                     f"events: Ir\nfn=fit\n1 {cost}\n")
                    for name, cost in (("old", 1_000_000), ("new", 1_100_000)))
        rules = self.write("rules.ini", f"[alerts]\n{MAIL}MailTLS = none\n{HOOK}")
        self.algprof("regress", "--rules", rules, "--baseline", old, new, status=3,
                     env={"SERVER": box.address, "HOOK": hook.url})
        (mail,), (body,) = box.mails, hook.bodies
        for text in (f"{mail.message['Subject']} {mail.text}", str(body)):
            self.assertIn("--token ***", text)
            self.assertNotIn("SECRET", text)


class Webhook(ServedCase):
    def test_the_body_has_a_text_for_chats_and_the_verdict_for_programs(self):
        hook = self.serve(servers.web_server(self.tls))
        self.assertIn("certificate is not trusted", self.regress(HOOK, HOOK=hook.url))
        self.assertEqual(self.regress(HOOK + TRUST, HOOK=hook.url, function="```<!channel>"), "")
        self.assertEqual(hook.requests, [["POST", f"/hooks/{TOKEN}", "application/json"]])
        body, = hook.bodies
        self.assertRegex(body["text"], r"\A```\nalgprof: Regression[^`]*!channel>[^`]*\n```\Z")
        self.assertNotIn("<!", body["text"])
        finding, = body["verdict"]["findings"]
        self.assertEqual((finding["delta"], finding["functions"][0]["name"]),
                         (100_000, "```<!channel>"))
        self.assertNotIn("omitted", body)

    def grown(self, components):
        """The body that a webhook gets, and the whole of each form of the verdict."""
        hook = self.serve(servers.web_server())
        old, new = (write_run(self.new_path("run"), {f"{name}.execute": {"fit": cost}
                                                     for name in components})
                    for cost in (1_000_000, 1_100_000))
        done = self.algprof("regress", "--rules", self.write("rules.ini", f"[alerts]\n{HOOK}"),
                            "--baseline", old, new, "--json=json", "--markdown=markdown", status=3,
                            env={"HOOK": hook.url})
        (body,), (size,) = hook.bodies, hook.sizes
        self.assertLessEqual(size, 100_000)  # Mattermost's limit
        self.assertLessEqual(len(body["text"]), 4000)  # Slack's
        return (body, done.stdout, json.loads((self.directory / "json").read_bytes()),
                (self.directory / "markdown").read_bytes())

    def test_many_findings_are_cut_to_what_chats_take_and_counted(self):
        body, text, verdict, _ = self.grown([f"Größe<<<<<<<<<<{i}" for i in range(1000)])
        kept = body["verdict"]["findings"]
        self.assertGreater(len(kept), 50)
        self.assertEqual(kept, verdict["findings"][:len(kept)])
        self.assertEqual(body["omitted"]["verdict.findings"], 1000 - len(kept))
        self.assertEqual(body["verdict"]["outcome"], "regressed")
        _, _, _, *shown, _cut, _, note = body["text"].splitlines()
        left = len(text.splitlines()) - len(shown)
        self.assertRegex(note, f"cut short, by {left} lines")

    def test_long_texts_are_cut_between_characters(self):
        for padding in range(3):
            body, _, _, markdown = self.grown(["x" * padding + "€" * 60_000])
            kept = body["markdown"].encode()
            self.assertEqual(kept, markdown[:len(markdown) - body["omitted"]["markdown"]])
            self.assertIn("€" * 100, body["markdown"])

    def test_a_run_that_passes_sends_nothing(self):
        hook = self.serve(servers.web_server())
        self.regress(HOOK, HOOK=hook.url, cost=1_000_000, status=0)
        self.regress("Timeout = 5", HOOK=hook.url)
        self.assertEqual(hook.requests, [])

    def test_no_redirection_is_followed_and_no_other_scheme_is_used(self):
        hook, elsewhere = self.serve(servers.web_server(self.tls)), self.serve(servers.web_server())
        hook.status, hook.headers = 307, {"Location": elsewhere.url}
        self.assertIn("307, and a redirection is not followed",
                      self.regress(HOOK + TRUST, HOOK=hook.url))
        for url in ((self.directory / TOKEN).as_uri(), elsewhere.url[len("http://"):]):
            self.assertIn("starts with https://", self.regress(HOOK, HOOK=url))
        self.assertEqual(elsewhere.requests, [])

    def test_failures_are_named(self):
        hook = self.serve(servers.web_server())
        hook.status = 404
        self.assertIn("webhook: the server answered with status 404",
                      self.regress(HOOK, HOOK=hook.url))
        self.assertIn("$HOOK, which is not set", self.regress(HOOK))
        for listens, cause in ((False, "Connection refused"), (True, "the Timeout of 1 s")):
            with servers.dead_port(listens) as address:
                said = self.regress(MAIL + HOOK + "Timeout = 1", SERVER=address,
                                    HOOK=f"http://{address}/{TOKEN}")
                self.assertRegex(said, f"by mail: .*{cause}\n.*by webhook: .*{cause}\n")


class Settings(AlertCase):
    def test_errors_name_the_line_and_no_secret(self):
        for text, message in (
                (f"Webhook = https://chat.invalid/{TOKEN}", "2: Webhook is a secret"),
                ('MailPassword = s3cr3t"', "2: MailPassword is a secret"),
                ("MailServer = smtp://me:s3cr3t@mail.invalid", "2: MailServer cannot hold a user"),
                ("MailServer = mail.invalid:99999", "2: MailServer must be HOST"),
                ("MailTo = a@example.org b@example.org", "2: MailTo has 'a@example.org b@"),
                ("MailTo = a@example.org; b@example.org", "2: a ';' starts a comment"),
                ("MailTo = a@example.org", "1: [alerts] has MailTo, and so needs MailServer"),
                (MAIL + "MailUser = me", "1: [alerts] has MailUser, and so needs MailPassword"),
                ("MailTLS = yes", "2: MailTLS is starttls, implicit or none"),
                ("\nTimeout = 0", "3: Timeout is a number of seconds"),
                ("Webhok = $X", "2: unknown key 'Webhok'")):
            with self.subTest(text):
                self.assertIn(f"rules.ini:{message}", self.regress(text, status=2))

    def test_a_build_without_libcurl_says_so(self):
        if servers.HAS_CURL:
            self.skipTest("it needs a build configured --without-curl")
        with servers.web_server() as hook:
            self.assertIn("built without libcurl", self.regress(HOOK, HOOK=hook.url))
