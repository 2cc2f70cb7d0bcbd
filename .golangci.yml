version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [mosquitto]
  exclusions:
    presets: [std-error-handling]
    rules:
      # These names were released by accident. Other programs should leave them alone, but we need them.
      - linters: [staticcheck]
        text: "SA1019: .* is deprecated: for shelfd's own use"
      # Shops' headers and files are in many languages.
      - linters: [misspell]
        path: internal/catalog/importer/
formatters:
  enable: [gofmt]
