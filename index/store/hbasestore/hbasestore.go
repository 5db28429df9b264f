// Package hbasestore keeps a store in HBase: one HBase table for each of the
// store's, with one column family. docs/hbase.md describes how it is run.
//
// Every write is safe to repeat, since a request whose reply is lost is sent
// again, and takes its timestamp from the region server, never from this
// machine's clock.
package hbasestore

import (
	"context"
	"fmt"

	"lbs/index/store"
	"lbs/index/store/hbasestore/internal/cluster"
)

const family = "d"

type driver struct {
	config
	cluster *cluster.Client
}

// Open connects to the cluster at a URL such as hbase://zk1:2181,zk2:2181/prefix
// and creates whichever tables are missing.
func Open(ctx context.Context, url string) (store.Store, error) {
	c, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the store URL %q: %w", url, err)
	}
	c.url = url
	d, err := open(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", url, err)
	}
	return d, nil
}

func open(ctx context.Context, c config) (*driver, error) {
	client, err := cluster.Connect(ctx, c.Config)
	if err != nil {
		return nil, err
	}
	d := &driver{config: c, cluster: client}
	if err := d.ensureTables(ctx); err != nil {
		client.Close()
		return nil, err
	}
	return d, nil
}

func (d *driver) name(table store.Table) string {
	if table == store.Erasures {
		return "lbs_erasures"
	}
	return d.prefix + "_" + string(table)
}

func (d *driver) Location() string { return d.url }

func (d *driver) Shared() bool { return true }

func (d *driver) Close() error {
	d.cluster.Close()
	return nil
}
