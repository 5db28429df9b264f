version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The layers, lowest first. Each rule names the packages of lbs that a layer
    # may import; docs/internals/architecture.md draws them. Tests may import any.
    depguard:
      rules:
        base:
          files: ["${config-path}/internal/base/**", "!$test"]
          allow: [lbs/internal/base]
          list-mode: lax
          deny: &others [{pkg: lbs/, desc: "a layer imports only those below it"}]
        grid:
          files: ["${config-path}/grid/**", "!$test"]
          allow: [lbs/grid]
          list-mode: lax
          deny: *others
        stores-and-values:
          files: ["${config-path}/index/{store,resource,event}/**", "!**/conformance/**", "!$test"]
          allow: [lbs/grid, lbs/index/resource, lbs/index/store, lbs/internal/base]
          list-mode: lax
          deny: *others
        internal:
          files: ["${config-path}/internal/**", "!${config-path}/internal/testkit/**", "!$test"]
          allow: [lbs/grid, lbs/index/event, lbs/index/resource, lbs/index/store$, lbs/internal/]
          list-mode: lax
          deny: *others
        internal-tests:
          files: ["${config-path}/internal/**", "!${config-path}/internal/testkit/**"]
          deny:
            - {pkg: lbs/api, desc: "a test that needs it belongs there"}
            - {pkg: lbs/bench, desc: "a test that needs it belongs there"}
            - {pkg: lbs/refresh, desc: "a test that needs it belongs there"}
        layout:
          files: ["${config-path}/internal/{hours,layout,text}/**", "!$test"]
          deny: [{pkg: lbs/internal/people, desc: "people are above the catalogue's layout"}]
        index:
          files: ["${config-path}/index/**", "!$test"]
          allow: [lbs/grid, lbs/index, lbs/internal/]
          list-mode: lax
          deny: *others
        refresh:
          files: ["${config-path}/refresh/**", "!$test"]
          allow: [lbs/grid, lbs/index, lbs/internal/, lbs/refresh]
          list-mode: lax
          deny: *others
        api:
          files: ["${config-path}/api/**", "!$test"]
          allow: [lbs/api, lbs/grid, lbs/index, lbs/internal/, lbs/refresh]
          list-mode: lax
          deny: *others
        product:
          files: ["!$test", "!**/testkit/**", "!**/apitest/**", "!**/conformance/**"]
          deny: [{pkg: lbs/internal/testkit, desc: "it is for tests"}]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # The protos describe each RPC.
      - {path: api/internal/service/, linters: [revive], text: exported method}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
