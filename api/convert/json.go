package convert

import "google.golang.org/protobuf/encoding/protojson"

// JSON is how messages are written, by the HTTP routes and the commands alike.
var JSON = protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}
