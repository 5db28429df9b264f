package bench

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"lbs/api/lbsv1"
	"lbs/bench/internal/floor"
	"lbs/bench/internal/system"
	"lbs/bench/internal/workload"
	"lbs/internal/base/memory"
)

// FloorArgument has lbs-compare be the floor. That needs a process of its own, so that its CPU can be told from the harness's.
const FloorArgument = "floor"

// ServeFloor reads an answer, writes where it is served, and serves it until the input ends.
func ServeFloor(ctx context.Context, in io.Reader, out io.Writer) error {
	go memory.KeepTight(ctx, 0)
	var answer floor.Answer
	if err := json.NewDecoder(in).Decode(&answer); err != nil {
		return err
	}
	server, err := floor.Start(answer)
	if err != nil {
		return err
	}
	if err = json.NewEncoder(out).Encode(server); err == nil {
		_, err = io.Copy(io.Discard, in)
	}
	return errors.Join(err, server.Stop())
}

// floorSystem is the floor, asked just as lbs is.
type floorSystem struct{ *system.LBS }

func (f floorSystem) Traits() system.Traits {
	own := f.LBS.Traits()
	return system.Traits{Name: strings.Replace(own.Name, "lbs", "floor", 1), Kinds: []workload.Kind{workload.Nearest}, Connections: own.Connections}
}

// openFloor starts the floor, and enters it by each protocol.
func (c *comparison) openFloor(ctx context.Context) (stop func() error, err error) {
	answer, err := c.fixedAnswer(ctx)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(ctx, self, FloorArgument)
	process.Stderr = os.Stderr
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, err
	}
	caller := &session{Options: c.Options}
	stop = func() error { return errors.Join(caller.close(), in.Close(), process.Wait()) }
	var server floor.Server
	if err := errors.Join(json.NewEncoder(in).Encode(answer), json.NewDecoder(out).Decode(&server)); err != nil {
		return nil, errors.Join(err, stop())
	}
	caller.Server, caller.HTTP = server.GRPC, server.HTTP
	if err = caller.dial(); err == nil {
		err = caller.connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	for _, own := range caller.own {
		c.enter(floorSystem{own}, []int{process.Process.Pid})
	}
	return stop, nil
}

// fixedAnswer is what lbs answers to the first call for the nearest.
func (c *comparison) fixedAnswer(ctx context.Context) (answer floor.Answer, err error) {
	w, err := c.workload(workload.Mix{{Kind: workload.Nearest, Weight: 1}})
	if err != nil {
		return answer, err
	}
	response, err := lbsv1.NewSearchClient(c.conns[0]).Nearby(ctx, system.Request(new(w.Query(0))))
	if err != nil {
		return answer, err
	}
	if answer.Proto, err = proto.Marshal(response); err != nil {
		return answer, err
	}
	answer.JSON, err = protojson.MarshalOptions{UseProtoNames: true}.Marshal(response)
	return answer, err
}
