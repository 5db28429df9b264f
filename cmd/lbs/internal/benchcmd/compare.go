package benchcmd

import (
	"context"
	"slices"
	"time"

	"lbs/bench"
)

type benchCompareCommand struct {
	//nolint:staticcheck // Kong reads a tag that is repeated.
	Flags benchFlags `embed:"" set:"mix=nearest,filtered,best" set:"warmup=2s" set:"duration=2s" set:"step=turn" set:"mixHelp=Which kinds of query to measure"`

	PostGIS            string `group:"Peers" name:"postgis" placeholder:"URL" help:"A PostgreSQL database with PostGIS. Its schema lbs_bench is replaced."`
	PostGISPID         []int  `group:"Peers" name:"postgis-pid" placeholder:"PID" help:"Its postmaster. The backends count too."`
	PostGISConnections int    `group:"Peers" name:"postgis-connections" placeholder:"N" help:"The size of its pool. Default: one for each caller."`
	OpenSearch         string `group:"Peers" name:"opensearch" placeholder:"ADDR|URL" help:"An OpenSearch. Its index lbs-bench is replaced."`
	OpenSearchPID      []int  `group:"Peers" name:"opensearch-pid" placeholder:"PID" help:"Its process."`
	Meilisearch        string `group:"Peers" placeholder:"ADDR|URL" help:"A Meilisearch. Its indexes lbs-bench and lbs-bench-loaded are replaced."`
	MeilisearchPID     []int  `group:"Peers" name:"meilisearch-pid" placeholder:"PID" help:"Its process."`
	Redis              string `group:"Peers" placeholder:"ADDR|URL" help:"A Redis. Its keys lbs-bench:* are replaced."`
	RedisPID           []int  `group:"Peers" name:"redis-pid" placeholder:"PID" help:"Its process."`
	RedisConnections   int    `group:"Peers" placeholder:"N" help:"The size of its pool. Default: one for each caller."`
	Tile38             string `group:"Peers" name:"tile38" env:"LBS_TILE38" placeholder:"ADDR|URL" help:"A Tile38. Its keys lbs-bench:* are replaced."`
	Tile38PID          []int  `group:"Peers" name:"tile38-pid" env:"LBS_TILE38_PID" placeholder:"PID" help:"Its process."`
	Tile38Connections  int    `group:"Peers" name:"tile38-connections" env:"LBS_TILE38_CONNECTIONS" placeholder:"N" help:"The size of its pool. Default: one for each caller."`
	Baseline           string `group:"Peers" placeholder:"URL" help:"An hbase:// URL with a prefix of its own, for uncached scans of 3 × 3 cells."`
	BaselinePID        []int  `group:"Peers" name:"baseline-pid" placeholder:"PID" help:"The region servers."`
	Floor              bool   `group:"Peers" help:"A server that gives one fixed answer, by each --protocol: the cost of the transport alone."`

	Rounds         int     `group:"Rounds" default:"3" help:"Turns for each system. With 0, the peers are only loaded."`
	Rate           float64 `group:"Rounds" placeholder:"N" help:"Queries a second at which to compare cost and latency. Default: half of the slowest system's capacity."`
	ClosedLoopOnly bool    `group:"Rounds" help:"Leave out the turns at that rate."`

	OpenSearchWarmup time.Duration `group:"Rounds" name:"opensearch-warmup" default:"1m" help:"How long to ask OpenSearch first, while its JVM compiles (default ${default})."`
}

func (c *benchCompareCommand) Run(ctx context.Context) error {
	peers := slices.DeleteFunc([]bench.Peer{
		{Name: "postgis", Address: c.PostGIS, PIDs: c.PostGISPID, Connections: c.PostGISConnections},
		{Name: "opensearch", Address: c.OpenSearch, PIDs: c.OpenSearchPID, Warmup: c.OpenSearchWarmup},
		{Name: "meilisearch", Address: c.Meilisearch, PIDs: c.MeilisearchPID},
		{Name: "tile38", Address: c.Tile38, PIDs: c.Tile38PID, Connections: c.Tile38Connections},
		{Name: "redis", Address: c.Redis, PIDs: c.RedisPID, Connections: c.RedisConnections},
		{Name: "baseline", Address: c.Baseline, PIDs: c.BaselinePID},
	}, func(p bench.Peer) bool { return p.Address == "" })
	return c.Flags.show(bench.RunCompareProgram(ctx, bench.CompareOptions{
		Options: c.Flags.options(), Peers: peers, Floor: c.Floor, Rounds: c.Rounds, Rate: c.Rate, ClosedLoopOnly: c.ClosedLoopOnly,
	}))
}
