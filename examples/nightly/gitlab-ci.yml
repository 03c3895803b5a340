# A .gitlab-ci.yml for a runner with the tag "algprof", which has it installed.
# Add a nightly pipeline schedule, and as masked variables ALGPROF_DB (a postgresql:// URL, or the
# absolute path of a file on the runner) and those that experiment.ini names. Merge requests
# need ALGPROF_DB too, and as a rule do not get a variable that is protected.
---
stages: [test, deploy]

default:
  tags: [algprof]
  before_script:
    # Without it, each pipeline would start with no history, and pass.
    - ': "${ALGPROF_DB:?must name the database that keeps the history}"'
    - eval "$(algprof env)"

nightly:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: algprof
  script:
    - algprof experiment --label "pipeline $CI_PIPELINE_IID" examples/nightly/experiment.ini

# Also after a regression, which is when people look.
pages:
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - mkdir -p public
    - algprof db trend --project tracker --experiment algorithms --html public/index.html
    - algprof db trend --project tracker --experiment start-up --html public/start-up.html
  artifacts:
    paths: [public]

# Judged against the nightly history, and not added to it. The run needs the metrics that
# `algprof experiment` records.
merge-request:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - mkdir -p build
    - cc -O2 -g -I. -o build/tracker examples/*.c $(pkg-config --cflags --libs algprof) -lm
    - >-
      algprof run --cache-sim=yes --count-divisions=yes
      -c examples/algorithms.ini -o run -- build/tracker 10
    - >-
      algprof regress --project tracker --experiment algorithms
      --rules examples/rules.ini --junit run > regress.xml
  artifacts:
    when: always
    reports:
      junit: regress.xml
