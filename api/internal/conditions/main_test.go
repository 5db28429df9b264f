package main

import (
	"bytes"
	"os"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"lbs/api/lbsv1"
)

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	for path, generate := range outputs {
		old, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if next, err := generate(old); err != nil || !bytes.Equal(old, next) {
			t.Errorf("%s is out of date (%v): run go generate here", path, err)
		}
	}
}

func TestEveryRequestHasEveryCondition(t *testing.T) {
	for _, request := range requests {
		message, err := protoregistry.GlobalTypes.FindMessageByName(lbsv1.File_lbs_v1_search_proto.Package().Append(protoreflect.Name(request)))
		if err != nil {
			t.Fatal(err)
		}
		fields := message.Descriptor().Fields()
		for _, c := range conditions {
			if field := fields.ByName(protoreflect.Name(c.name)); field == nil || int(field.Number()) != c.number {
				t.Errorf("%s has no field %s = %d: run buf generate", request, c.name, c.number)
			}
		}
	}
}
