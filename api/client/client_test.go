package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"lbs/api/access"
	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var must = modeltest.Must

type importStream = grpc.ClientStreamingServer[lbsv1.ImportResourcesRequest, lbsv1.RefreshResponse]

// importer lets a test see what the client sends, and choose how the call ends.
type importer struct {
	lbsv1.UnimplementedCatalogueServer
	handle func(importStream) error
}

func (i importer) ImportResources(stream importStream) error { return i.handle(stream) }

func connect(t *testing.T, credentials client.Credentials, handle func(importStream) error) *grpc.ClientConn {
	listener := bufconn.Listen(1 << 20)
	server := grpc.NewServer()
	lbsv1.RegisterCatalogueServer(server, importer{handle: handle})
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
	conn, err := client.Dial("passthrough:///memory", credentials, grpc.WithContextDialer(dial))
	must(t, err)
	t.Cleanup(func() {
		must(t, conn.Close())
		server.Stop()
		must(t, <-served)
	})
	return conn
}

func TestImportSendsTheKeyAndWhatEachRowStates(t *testing.T) {
	received := make(chan []string, 1)
	conn := connect(t, client.Credentials{Key: "secret"}, func(stream importStream) error {
		seen := metadata.ValueFromIncomingContext(stream.Context(), access.KeyHeader)
		for {
			part, err := stream.Recv()
			if err != nil {
				received <- seen
				return stream.SendAndClose(&lbsv1.RefreshResponse{Generation: 7})
			}
			if part.Options != nil {
				seen = append(seen, "options")
			}
			for _, row := range part.Rows {
				seen = append(seen, fmt.Sprintf("%s:%d position %t, availability %t", part.File, row.Line, row.Resource.Lat != nil, row.Resource.Available != nil))
			}
		}
	})
	response, err := client.Import(t.Context(), conn, func(add func(refresh.Row) error) error {
		return errors.Join(
			add(refresh.Row{File: "a.csv", Line: 2}),
			add(refresh.Row{File: "a.csv", Line: 3, Unplaced: true, StatesAvailability: true}),
			add(refresh.Row{File: "b.csv", Line: 2, Resource: resource.Resource{Unavailable: true}}),
		)
	}, new(lbsv1.ImportOptions))
	must(t, err)
	want := []string{
		"Bearer secret",
		"options",
		"a.csv:2 position true, availability false",
		"a.csv:3 position false, availability true",
		"b.csv:2 position true, availability true",
	}
	if got := <-received; !slices.Equal(got, want) || response.Generation != 7 {
		t.Errorf("sent %q, and got %v", got, response)
	}
}

func TestFailedSourceNeverLooksComplete(t *testing.T) {
	// A source's own io.EOF must not be taken for the server's end of the call.
	for _, failure := range []error{errors.New("a bad row"), io.EOF} {
		began, ended := make(chan struct{}), make(chan error, 1)
		conn := connect(t, client.Credentials{}, func(stream importStream) (err error) {
			close(began)
			for err == nil {
				_, err = stream.Recv()
			}
			ended <- err
			return err
		})
		_, err := client.Import(t.Context(), conn, func(add func(refresh.Row) error) error {
			<-began
			must(t, add(refresh.Row{}))
			return failure
		}, nil)
		if !errors.Is(err, failure) {
			t.Errorf("got %v, want %v", err, failure)
		}
		if err := <-ended; status.Code(err) != codes.Canceled {
			t.Errorf("after %v the server saw %v", failure, err)
		}
	}
}

func TestRefusalStopsTheSourceAndGivesTheServersReason(t *testing.T) {
	conn := connect(t, client.Credentials{}, func(importStream) error { return status.Error(codes.PermissionDenied, "no imports") })
	row := refresh.Row{Resource: resource.Resource{Name: strings.Repeat("x", 64<<10)}}
	_, err := client.Import(t.Context(), conn, func(add func(refresh.Row) error) error {
		for range 1000 {
			if err := add(row); err != nil {
				return err
			}
		}
		t.Error("the source was read to its end")
		return nil
	}, nil)
	if status.Code(err) != codes.PermissionDenied {
		t.Errorf("got %v", err)
	}
}

func TestDialRefusesAMissingCAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if _, err := client.Dial("passthrough:///memory", client.Credentials{CAFile: path}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
