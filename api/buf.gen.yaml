version: v2
plugins:
  - local: protoc-gen-go
    out: ..
    opt: module=lbs
  - local: protoc-gen-go-grpc
    out: ..
    opt: module=lbs
  - local: protoc-gen-openapiv2
    out: ../docs
    strategy: all
    opt:
      - grpc_api_configuration=proto/routes.yaml
      - openapi_configuration=proto/openapi.yaml
      - allow_merge=true
      - merge_file_name=openapi
      - json_names_for_fields=false
