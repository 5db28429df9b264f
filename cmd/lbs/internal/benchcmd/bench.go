// Package benchcmd holds lbs bench.
package benchcmd

// Bench is lbs bench.
type Bench struct {
	Gen     benchGenCommand     `cmd:"" help:"Write a seeded synthetic country to measure on."`
	Rank    benchRankCommand    `cmd:"" help:"Score personal ranking on check-ins, beside simple baselines."`
	Search  benchSearchCommand  `cmd:"" help:"Score the search box on queries whose right answers are known."`
	Joins   benchJoinsCommand   `cmd:"" help:"Score a store's joins against the true pairs."`
	Load    benchLoadCommand    `cmd:"" help:"Load a running server, and check its answers against a scan."`
	Compare benchCompareCommand `cmd:"" help:"Ask a running server and its peers the same queries."`
}
