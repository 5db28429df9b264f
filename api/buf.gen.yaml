version: v2
plugins:
  - local: protoc-gen-go
    out: ..
    opt: module=lbs
  - local: protoc-gen-go-grpc
    out: ..
    opt: module=lbs
  - local: [go, run, ./internal/openapi]
    out: proto
    strategy: all
    opt:
      - grpc_api_configuration=proto/routes.yaml
      - allow_merge=true
      - merge_file_name=openapi
      - json_names_for_fields=false
