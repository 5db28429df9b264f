// Package target opens what a command works on: a store, or the server that holds one.
package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"lbs/api"
	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
)

const defaultGRPCAddress = "127.0.0.1:7070"

// StoreFlags name the store that a command opens.
type StoreFlags struct {
	Store string `default:"./lbs-data" placeholder:"DIR|URL" help:"A directory (default ${default}), or hbase://zk1:2181,zk2:2181/prefix."`
	// Writes is set by a command that changes a store which exists. Like one that
	// brings data, it first upgrades an embedded store. A command that only reads never does.
	Writes bool `kong:"-"`
	// AwaitsUpgrade is set by a server. On a shared store of an earlier format it waits, where others fail.
	AwaitsUpgrade bool `kong:"-"`
	// StoredFormat is the format that WithStore found.
	StoredFormat int `kong:"-"`
}

// Open opens a directory or an HBase URL. Only a command that brings data creates a directory.
func Open(ctx context.Context, location string, create bool) (store.Store, error) {
	if strings.HasPrefix(location, hbasestore.Scheme) {
		return hbasestore.Open(ctx, location)
	}
	if strings.Contains(location, "://") {
		return nil, fmt.Errorf("--store %s is neither a directory nor an hbase:// URL", location)
	}
	if _, err := os.Stat(location); !create && errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no store at %s: import something first, or pass --store or --server", location)
	}
	s, err := pebblestore.Open(location)
	if errors.Is(err, pebblestore.ErrLocked) {
		return nil, fmt.Errorf("%w; if that is lbs serve, go through it with --server ADDR (by default --server %s)", err, defaultGRPCAddress)
	}
	return s, err
}

// WithStore opens the store, in the current format, for the length of use.
func (f *StoreFlags) WithStore(ctx context.Context, create bool, use func(store.Store) error) error {
	return f.WithStoreAsItIs(ctx, create, func(s store.Store) error {
		writes := create || f.Writes
		if writes {
			if err := refresh.PutIntoService(ctx, s); err != nil {
				return fmt.Errorf("%s: %w", f.Store, err)
			}
		}
		return f.inCurrentFormat(ctx, s, writes, use)
	})
}

// WithStoreAsItIs is WithStore for a command that takes any format.
func (f *StoreFlags) WithStoreAsItIs(ctx context.Context, create bool, use func(store.Store) error) error {
	s, err := Open(ctx, f.Store, create)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// Flags choose what a command works on: a store, or a server that holds one.
type Flags struct {
	StoreFlags
	Server string `placeholder:"ADDR" help:"Work through the gRPC port of a running lbs serve, instead of opening the store."`
	Key    string `placeholder:"SECRET" help:"The key to give that server."`
	TLS    bool   `help:"Reach that server over TLS."`
	TLSCA  string `name:"tls-ca" placeholder:"FILE" help:"Trust these PEM certificates instead of the system's. Implies --tls."`
}

// WithServices connects to the server, or else serves the store within this process.
func (f *Flags) WithServices(ctx context.Context, use func(grpc.ClientConnInterface) error) error {
	if f.Server != "" {
		conn, err := client.Dial(f.Server, client.Credentials{Key: f.Key, TLS: f.TLS, CAFile: f.TLSCA},
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(api.MaxResponseBytes)))
		if err != nil {
			return fmt.Errorf("--server: %w", err)
		}
		if err = use(conn); status.Code(err) == codes.Unavailable && conn.GetState() == connectivity.TransientFailure {
			err = fmt.Errorf("%w\n--server takes the gRPC port of a running lbs serve, as in %s. One that serves TLS needs --tls or --tls-ca too", err, defaultGRPCAddress)
		}
		return errors.Join(err, conn.Close())
	}
	return f.WithStore(ctx, false, func(s store.Store) error {
		server, err := api.New(ctx, s, api.Config{})
		if err != nil {
			return err
		}
		return errors.Join(use(server.Conn()), server.Close())
	})
}

// WithCatalogue is WithServices for the Catalogue service alone.
func (f *Flags) WithCatalogue(ctx context.Context, use func(lbsv1.CatalogueClient) error) error {
	return f.WithServices(ctx, func(conn grpc.ClientConnInterface) error { return use(lbsv1.NewCatalogueClient(conn)) })
}

// WithPeople is WithServices for the People service alone.
func (f *Flags) WithPeople(ctx context.Context, use func(lbsv1.PeopleClient) error) error {
	return f.WithServices(ctx, func(conn grpc.ClientConnInterface) error { return use(lbsv1.NewPeopleClient(conn)) })
}
