-- SPDX-License-Identifier: MIT
-- Version 1 of the performance database, which docs/history.md describes. Each driver says what
-- the words between at signs are for its server.
--
-- The rows of a trial name no foreign key, since PostgreSQL would take longer to check them than to
-- write them. A COSTS column is an array, with one number for each of the trial's metrics.

CREATE TABLE algprof_schema (
    version INTEGER NOT NULL,
    created_by TEXT NOT NULL
);

CREATE TABLE project (
    id @ID@,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE experiment (
    id @ID@,
    project_id BIGINT NOT NULL REFERENCES project,
    name TEXT NOT NULL,
    UNIQUE (project_id, name)
);

CREATE TABLE trial (
    id @ID@,
    experiment_id BIGINT NOT NULL REFERENCES experiment,
    label TEXT NOT NULL,
    added TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    events BIGINT NOT NULL,
    events_ended BIGINT NOT NULL,
    incomplete INTEGER NOT NULL,
    accepted INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '',
    rules TEXT
);
CREATE INDEX trial_in_order ON trial (experiment_id, id);
CREATE INDEX trial_accepted ON trial (experiment_id, id) WHERE accepted = 1;
CREATE INDEX trial_by_fingerprint ON trial (experiment_id, fingerprint);

CREATE TABLE fact (
    trial_id BIGINT NOT NULL,
    kind TEXT NOT NULL, -- 'metadata' or 'setup'
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (trial_id, kind, number)
);

CREATE TABLE warning (
    trial_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (trial_id, number)
);

CREATE TABLE metric (
    trial_id BIGINT NOT NULL,
    number INTEGER NOT NULL, -- its place in each array of costs, from 0
    name TEXT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (trial_id, number)
);

CREATE TABLE component (
    trial_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    hook TEXT NOT NULL,
    calls BIGINT NOT NULL,
    self @COSTS@ NOT NULL,
    inclusive @COSTS@ NOT NULL,
    in_events @COSTS@ NOT NULL, -- the part of self that was inside events
    PRIMARY KEY (trial_id, number)
);

CREATE TABLE symbol (
    trial_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    object TEXT NOT NULL,
    file TEXT NOT NULL,
    PRIMARY KEY (trial_id, number)
);

CREATE TABLE process (
    trial_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    host TEXT NOT NULL,
    pid BIGINT NOT NULL,
    image BIGINT NOT NULL,
    node TEXT,
    command TEXT NOT NULL,
    PRIMARY KEY (trial_id, number)
);

CREATE TABLE function_cost (
    trial_id BIGINT NOT NULL,
    component INTEGER NOT NULL,
    symbol INTEGER NOT NULL,
    calls BIGINT NOT NULL,
    self @COSTS@ NOT NULL,
    inclusive @COSTS@ NOT NULL
);
CREATE INDEX function_cost_by_trial ON function_cost (trial_id);

CREATE TABLE call_cost (
    trial_id BIGINT NOT NULL,
    component INTEGER NOT NULL,
    caller INTEGER NOT NULL,
    callee INTEGER NOT NULL,
    calls BIGINT NOT NULL,
    inclusive @COSTS@ NOT NULL
);
CREATE INDEX call_cost_by_trial ON call_cost (trial_id);

CREATE TABLE file_cost (
    trial_id BIGINT NOT NULL,
    component INTEGER NOT NULL,
    path TEXT NOT NULL,
    self @COSTS@ NOT NULL
);
CREATE INDEX file_cost_by_trial ON file_cost (trial_id);

CREATE TABLE process_cost (
    trial_id BIGINT NOT NULL,
    component INTEGER NOT NULL,
    process INTEGER NOT NULL,
    calls BIGINT NOT NULL,
    self @COSTS@ NOT NULL
);
CREATE INDEX process_cost_by_trial ON process_cost (trial_id);

CREATE TABLE event_cost (
    trial_id BIGINT NOT NULL,
    process INTEGER NOT NULL,
    event BIGINT NOT NULL,
    self @COSTS@ NOT NULL
);
CREATE INDEX event_cost_by_trial ON event_cost (trial_id);

-- The whole profile, down to lines and threads, as history/store/snapshot.h describes it.
-- A part named 'cache ...' holds what a rule's Exclude left out of it, and may be deleted.
CREATE TABLE snapshot (
    trial_id BIGINT NOT NULL,
    part TEXT NOT NULL,
    size BIGINT NOT NULL,
    data @BYTES@ NOT NULL,
    PRIMARY KEY (trial_id, part)
);

CREATE TABLE alert (
    trial_id BIGINT NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    component TEXT NOT NULL,
    metric TEXT NOT NULL,
    baseline DOUBLE PRECISION,
    value DOUBLE PRECISION,
    message TEXT NOT NULL,
    PRIMARY KEY (trial_id, number)
);

CREATE VIEW trials AS
SELECT p.name AS project, e.name AS experiment, t.id AS trial, t.label, @ADDED@ AS added,
    (SELECT value FROM fact
        WHERE trial_id = t.id AND kind = 'metadata' AND name = 'commit') AS commit_id,
    (SELECT value FROM fact
        WHERE trial_id = t.id AND kind = 'metadata' AND name = 'branch') AS branch,
    t.events, t.incomplete, t.accepted, t.reason
FROM trial t
JOIN experiment e ON e.id = t.experiment_id
JOIN project p ON p.id = e.project_id;

CREATE VIEW metadata AS
SELECT t.project, t.experiment, t.trial, t.label, f.kind, f.name, f.value
FROM trials t JOIN fact f ON f.trial_id = t.trial;

CREATE VIEW warnings AS
SELECT t.project, t.experiment, t.trial, t.label, w.message
FROM trials t JOIN warning w ON w.trial_id = t.trial;

CREATE VIEW alerts AS
SELECT t.project, t.experiment, t.trial, t.label,
    a.kind, a.component, a.metric, a.baseline, a.value, a.message
FROM trials t JOIN alert a ON a.trial_id = t.trial;

CREATE VIEW totals AS
SELECT t.project, t.experiment, t.trial, t.label, m.name AS metric, m.total
FROM trials t JOIN metric m ON m.trial_id = t.trial;

CREATE VIEW by_component AS
SELECT t.project, t.experiment, t.trial, t.label, c.label AS component,
    m.name AS metric, c.calls, @SELF@ AS self, @INCLUSIVE@ AS inclusive
FROM trials t
JOIN component c ON c.trial_id = t.trial
JOIN metric m ON m.trial_id = t.trial;

CREATE VIEW by_function AS
SELECT t.project, t.experiment, t.trial, t.label, k.label AS component,
    s.name AS function, s.object, s.file,
    m.name AS metric, c.calls, @SELF@ AS self, @INCLUSIVE@ AS inclusive
FROM trials t
JOIN function_cost c ON c.trial_id = t.trial
JOIN component k ON k.trial_id = t.trial AND k.number = c.component
JOIN symbol s ON s.trial_id = t.trial AND s.number = c.symbol
JOIN metric m ON m.trial_id = t.trial;

CREATE VIEW by_call AS
SELECT t.project, t.experiment, t.trial, t.label, k.label AS component,
    a.name AS caller, b.name AS callee, m.name AS metric, c.calls, @INCLUSIVE@ AS inclusive
FROM trials t
JOIN call_cost c ON c.trial_id = t.trial
JOIN component k ON k.trial_id = t.trial AND k.number = c.component
JOIN symbol a ON a.trial_id = t.trial AND a.number = c.caller
JOIN symbol b ON b.trial_id = t.trial AND b.number = c.callee
JOIN metric m ON m.trial_id = t.trial;

CREATE VIEW by_file AS
SELECT t.project, t.experiment, t.trial, t.label, k.label AS component,
    c.path, m.name AS metric, @SELF@ AS self
FROM trials t
JOIN file_cost c ON c.trial_id = t.trial
JOIN component k ON k.trial_id = t.trial AND k.number = c.component
JOIN metric m ON m.trial_id = t.trial;

CREATE VIEW by_process AS
SELECT t.project, t.experiment, t.trial, t.label, k.label AS component,
    p.host, p.pid, p.image, p.node, p.command, m.name AS metric, c.calls, @SELF@ AS self
FROM trials t
JOIN process_cost c ON c.trial_id = t.trial
JOIN component k ON k.trial_id = t.trial AND k.number = c.component
JOIN process p ON p.trial_id = t.trial AND p.number = c.process
JOIN metric m ON m.trial_id = t.trial;

CREATE VIEW by_event AS
SELECT t.project, t.experiment, t.trial, t.label,
    p.host, p.pid, p.image, c.event, m.name AS metric, @SELF@ AS self
FROM trials t
JOIN event_cost c ON c.trial_id = t.trial
JOIN process p ON p.trial_id = t.trial AND p.number = c.process
JOIN metric m ON m.trial_id = t.trial;
