/* SPDX-License-Identifier: MIT */
#include "nolibc/secrets.h"

#include <string.h>

#include "tests/unit/suite.h"

enum {
    LONGEST = 200
};

/* A | stands for the zero between two arguments. */
static const char *hide(const char *text)
{
    static char hidden[ALGPROF_SECRETS_ROOM(LONGEST)];
    char arguments[LONGEST] = "";
    size_t size = strlen(text);
    for (size_t i = 0; i < size; i++)
        arguments[i] = (char)(text[i] == '|' ? '\0' : text[i]);
    size = algprof_secrets_hide(hidden, arguments, size);
    for (size_t i = 0; i < size; i++)
        hidden[i] = (char)(hidden[i] == '\0' ? '|' : hidden[i]);
    return hidden;
}

/* The secret is between < and >. A run's journal has the result with its arguments joined. */
static void check(const char *marked)
{
    char plain[LONGEST] = "";
    char expected[LONGEST] = "";
    char *in = plain;
    char *out = expected;
    for (bool is_secret = false; *marked != '\0'; marked++) {
        if (*marked == '<')
            out = stpcpy(out, "***");
        else if (*marked != '>')
            *in++ = *marked;
        if (!is_secret && *marked != '<')
            *out++ = *marked;
        is_secret = *marked == '<' || (is_secret && *marked != '>');
    }
    ASSERT_TEXT(hide(plain), expected);
    ASSERT_TEXT(hide(expected), expected);
    for (char *bar = expected; (bar = strchr(bar, '|')) != NULL;)
        *bar = ' ';
    ASSERT_TEXT(hide(expected), expected);
}

static void options_and_variables(void)
{
    check("job|--password|<a b'c>|--token=<d e;\"f>|-secret|<-x>|--password|<>|in.dat");
    check("job|--api-key|<a>|--apiKey=<b>|-Ddb.password=<c>|--client_secret|<d>|--pass|<word>");
    check("job|--password2|<a>|--auth|<me:b>|-password:<c>|--oauth2-bearer|<d>|--token|--verbose");
    check("env|PGPASSWORD=<a b>|AWS_SECRET_ACCESS_KEY=<c>|DB_PASSWORD_PROD=<d>|MAPS_KEY=<e>|job");
    check("job|Driver=x;Uid=me;Pwd=<a>;|host=db password = <'b c'> port=1");
    check("curl|-u|me:<a b>|--proxy-user=me:<c>|--user|'me:<d>'");
    check("sshpass|-p|<a>|ssh|-p|22");
    check("job|secret_key_base=<a>|db.password.prod=<b>|--token-value|<c>|--db-pass|</d>");
    check("mysql|-p<a>|events");
    check(
        "curl|-ume:<a b>|--password|<--Ab1>|/password:<c>|--jwt|<d>|--creds|<me:e>|--passcode=<1>");
    check("env|GITHUB_PAT=<a>|KEY=<hunter2>|--requirepass|<b>|--key|<0f3a9c77e1>|--secrets=<Ab1>");
    check("sqlplus|me/<a>@db|@run.sql");
    check("job|jdbc:oracle:thin:me/<a>@db|--tokens|<Ab1,Cd2>");
    check("job|<ghp_0123456789abcdefghij>|<eyJhbGciOiJIUzI1NiJ9.e30.x-y_z>|in.dat");
}

static void headers(void)
{
    check("curl|-H|Authorization: Bearer <a.b/c=>|-H|authorization: basic <d>|x");
    check("curl|--header=Authorization:<a>|-H|X-Api-Key: <b c>|-H|Cookie: <d=1; e=2>|x");
    check("job|Authorization:|Bearer|<a>|--auth-header|bearer <b>|Bearer|<c>|x");
    check("curl -H Authorization: Bearer <a> -H PRIVATE-TOKEN: <b> x");
}

static void urls(void)
{
    check("job|https://me:<a>@host/|--db=postgresql://me:<a@b/c>@db/x?user=a@b|ftp://me:<a b>@h");
    check("job|git+https://<a>@host/x|me:<b>@tcp(host)/db|redis://:<c>@host");
    check("job|https://hooks.slack.com/<services/T0/B0/a>|x");
    check("/work/https:/me:<a/b>@host/x?token=<c>");
    check("job|root://host//f?authz=<Bearer%20a>&z=2");
    check("job|https://h/?a=1&access_token=<b c>&key=<d>&X-Amz-Signature=<e>&z=2");
}

static void scripts(void)
{
    check("sh|-ec|TOKEN=<a> ./job --password <'b c'>; ./next --token=<\"d e\"> in.dat");
    check("sh|-c|job --password <'a'\\''b c'> --token <d\\ e> --secret \\\n <f> in.dat");
    check("sh|-c|curl -H 'Authorization: Bearer <a>' -d 'x y' \"--token=<b c>\" 'h/?token=<d>' z");
    check("job|{\"user\": \"me\", \"password\": <\"a b\">,\"n\":1}|{\\\"token\\\":<\\\"c\\\">}");
    check("python3|-c|run(['job', '--token', <'a'>], password=<'b c'>, n=1)");
    check("python3|-c|os.environ['TOKEN']=<'a b'>; run(5)");
    check("sh|-c|sh -c \"job --password <\\\"a b\\\"> 5 --token=<\\\"c d\\\">\" 6");
    check("sh -c 'TOKEN=<a> ./job 5'");
}

static void harmless_arguments_stay(void)
{
    check("job|--tokens|5|--max-token|512|--tokenizer|bpe|--password-file|p.txt|--no-password|db");
    check("job|--pass|2|--first-pass|fit|--low-pass=0.5|--bypass|x|--key=2|--sort-key|pt|-p|80");
    check("job|--token-budget|512|--password-stdin|host|--secret-key-file|k.pem");
    check("env|PWD=/home/me|OLDPWD=/|TOKEN_COUNT=5|PASSWORD_FILE=p|SORT_KEY=pt|USE_TOKEN=1|KEY=a");
    check("job|https://host:8080/a/@b?c=d|ssh://git@host/x|me@host:a|mailto:a@b|gcc:12@sha256:0f");
    check("job|-u|1000:1000|--user|me|-u|http://host|mysql|-p|events|grep|token|secret|bearer|x");
    check("sort|--key|2,2nr|--key=user_id|--key|/etc/k|--key|tls/Host1.pem|--secrets|prod.yml");
    check(
        "job|--tokens|500k|--new-tokens={input}|FILE_PAT=x1|actions/checkout@v4|KEY=VALUE|--pin|3");
    check("secret: No such file; 'Token::parse@plt' is not a password. Give --token. Or not");
}

static const char *hide_variable(const char *variable)
{
    static char text[LONGEST];
    strcpy(text, "job hunter2 --k=hunter2 hunter22 /home/me false -k0123456789abcdefghij");
    algprof_secrets_hide_variable(text, strlen(text), variable);
    return text;
}

static void the_values_of_secret_variables(void)
{
    static const char *const harmless[] = {"USER=hunter2", "PWD=/home/me", "DB_AUTH=false",
                                           "TOKEN=",       "TOKEN",        "=hunter2"};
    ASSERT_CONTAINS(hide_variable("TOKEN=hunter2"), "job *** --k=*** hunter22 /home/me");
    ASSERT_CONTAINS(hide_variable("MAPS_KEY=0123456789abcdefghij"), "false -k***");
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        CU_ASSERT(strchr(hide_variable(harmless[i]), '*') == NULL);
}

SUITE(TEST(options_and_variables), TEST(headers), TEST(urls), TEST(scripts),
      TEST(harmless_arguments_stay), TEST(the_values_of_secret_variables));
