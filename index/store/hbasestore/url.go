package hbasestore

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"lbs/index/store/hbasestore/internal/cluster"
)

// Scheme starts the URL of every HBase store.
const Scheme = "hbase://"

const (
	defaultRegions = 16
	maxRegions     = 256 // tables are split by their keys' first byte
)

type config struct {
	cluster.Config
	url     string
	prefix  string // of the tables' names
	regions int    // of each new salted table
	// ttlSlack delays HBase's own removal of an expired cell, which reads
	// already skip. It covers a writer whose clock is ahead, and lets HBase
	// drop any older value, which would otherwise show again.
	ttlSlack time.Duration
}

var (
	validPrefix = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$`)
	validHost   = regexp.MustCompile(`^[A-Za-z0-9_.:-]+$`)
)

// parseURL reads hbase://HOST[:PORT],.../PREFIX?regions=N&root=PATH&user=NAME.
// net/url cannot, because of the list of hosts.
func parseURL(text string) (config, error) {
	c := config{
		Config: cluster.Config{
			Root: "/hbase", User: "lbs",
			ReplyTimeout: 10 * time.Second,
			Patience:     3 * time.Minute,
		},
		regions:  defaultRegions,
		ttlSlack: 24 * time.Hour,
	}
	rest, ok := strings.CutPrefix(text, Scheme)
	if !ok {
		return config{}, errors.New("it must look like hbase://zk1:2181,zk2:2181/prefix")
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, prefix, _ := strings.Cut(rest, "/")
	c.prefix = cmp.Or(strings.TrimSuffix(prefix, "/"), "lbs")
	if !validPrefix.MatchString(c.prefix) {
		return config{}, fmt.Errorf("the table prefix %q must be at most 100 ASCII letters, digits, '_', '.' or '-'", c.prefix)
	}
	var err error
	if c.Quorum, err = parseQuorum(hosts); err != nil {
		return config{}, err
	}
	options, err := url.ParseQuery(query)
	if err != nil {
		return config{}, err
	}
	for name, values := range options {
		if len(values) != 1 || values[0] == "" {
			return config{}, fmt.Errorf("the option %q needs one value", name)
		}
		if err := c.set(name, values[0]); err != nil {
			return config{}, err
		}
	}
	return c, nil
}

func parseQuorum(hosts string) (string, error) {
	var servers []string
	for server := range strings.SplitSeq(hosts, ",") {
		server = strings.TrimSpace(server)
		host, port, err := net.SplitHostPort(server)
		if err != nil {
			host, port, err = net.SplitHostPort(server + ":2181")
		}
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || !validHost.MatchString(host) {
			return "", fmt.Errorf("%q is not a ZooKeeper server's HOST or HOST:PORT", server)
		}
		servers = append(servers, net.JoinHostPort(host, port))
	}
	return strings.Join(servers, ","), nil
}

func (c *config) set(option, value string) error {
	switch option {
	case "regions":
		var err error
		if c.regions, err = strconv.Atoi(value); err != nil || c.regions < 1 || c.regions > maxRegions {
			return fmt.Errorf("regions must be from 1 to %d, not %q", maxRegions, value)
		}
	case "root":
		c.Root = "/" + strings.TrimPrefix(value, "/")
	case "user":
		c.User = value
	default:
		return fmt.Errorf("there is no option %q, only regions, root and user", option)
	}
	return nil
}
