package benchcmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"lbs/api/client"
	"lbs/bench"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/units"
)

// benchFlags are shared by bench load and bench compare, which set the variables in the defaults.
type benchFlags struct {
	Server      string   `group:"Server" default:"127.0.0.1:7070" placeholder:"ADDR" help:"The gRPC port of a running lbs serve (default ${default})."`
	Key         string   `group:"Server" placeholder:"SECRET" help:"The key to give it."`
	TLS         bool     `group:"Server" help:"Reach it over TLS."`
	TLSCA       string   `group:"Server" name:"tls-ca" placeholder:"FILE" help:"Trust these PEM certificates instead of the system's. Implies --tls."`
	Connections int      `group:"Server" default:"1" help:"Connections to its gRPC port, which the callers share. With 0, each has its own, as with JSON."`
	Protocol    []string `group:"Server" default:"grpc" placeholder:"NAME" help:"How to ask: grpc, json or json-gzip (default ${default})."`
	HTTP        string   `group:"Server" default:"127.0.0.1:8080" placeholder:"ADDR|URL" help:"Its JSON port (default ${default})."`
	PID         []int    `group:"Server" name:"pid" placeholder:"PID" help:"Its process on this machine, whose CPU time is measured."`

	Queries     string        `group:"Queries" placeholder:"FILE" help:"Places to ask from: lat, lon, category, user_id. Default: near the resources."`
	Typed       string        `group:"Queries" placeholder:"FILE" help:"What is typed in text queries, as in the typed.csv of lbs bench gen."`
	Calendar    string        `group:"Queries" placeholder:"FILE" help:"The server's nights, for stays, as in the calendar.csv of lbs bench gen."`
	Mix         []string      `group:"Queries" default:"${mix}" placeholder:"KIND" help:"${mixHelp} (default ${default}). The kinds are nearest, filtered, attribute, best, personal, text, text-miss, cheapest, counts, city-clusters, country-clusters, district, route, open-noon, open-night, stay, covering, move and fence."`
	Movers      []string      `group:"Queries" placeholder:"CATEGORY" help:"Whose resources move, and are not put back. Queries then ask for no other category."`
	K           int           `group:"Queries" short:"k" default:"10" help:"Results for each query."`
	FilterShare float64       `group:"Queries" default:"0.01" help:"The share of a category that a filtered query passes."`
	Attribute   string        `group:"Queries" default:"style" placeholder:"NAME" help:"The attribute whose values attribute queries ask for (default ${default})."`
	Batch       int           `group:"Queries" default:"1" help:"Queries in each call."`
	Callers     int           `group:"Queries" default:"32" help:"Calls in flight, at most."`
	Warmup      time.Duration `group:"Queries" default:"${warmup}" help:"How long to ask before measuring."`
	Duration    time.Duration `group:"Queries" default:"${duration}" help:"How long each ${step} lasts."`
	Seed        uint64        `group:"Queries" default:"1" help:"The same seed asks the same queries."`

	Checks    int          `group:"Checking" default:"1000" help:"Answers of each step to check against a scan."`
	Data      []string     `group:"Checking" sep:"none" placeholder:"FILE" help:"Scan these resources. Default: the server's export."`
	Scale     units.Metres `group:"Checking" placeholder:"DISTANCE" help:"The store's --scale, if it has been changed."`
	RatingMax float64      `group:"Checking" placeholder:"N" help:"The store's --rating-max, if it has been changed."`

	Output string `group:"Report" enum:"table,json" default:"table" help:"table or json."`
	HTML   string `group:"Report" name:"html" placeholder:"FILE" help:"Also write a page with plots."`
}

func (f *benchFlags) options() bench.Options {
	return bench.Options{
		Server: f.Server, Credentials: client.Credentials{Key: f.Key, TLS: f.TLS, CAFile: f.TLSCA}, Connections: f.Connections,
		PIDs: f.PID, Data: f.Data, Queries: f.Queries, Mix: f.Mix, K: f.K, Callers: f.Callers, FilterShare: f.FilterShare,
		Checks: f.Checks, Warmup: f.Warmup, Duration: f.Duration, ScaleM: float64(f.Scale), RatingMax: f.RatingMax, Seed: f.Seed,
		Protocols: f.Protocol, HTTP: f.HTTP, Typed: f.Typed, Calendar: f.Calendar, Attribute: f.Attribute, Batch: f.Batch, Movers: f.Movers,
	}
}

// show prints whatever was measured, even by a run that then failed.
func (f *benchFlags) show(report *bench.Report, err error) error {
	if report == nil || len(report.Steps) == 0 {
		return err
	}
	return errors.Join(err, f.print(report), f.writePage(report), report.Err())
}

func (f *benchFlags) print(report *bench.Report) error {
	if f.Output == "json" {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	fmt.Println(report.Setting())
	for _, table := range report.Tables() {
		fmt.Printf("\n%s\n", table.Title)
		if err := present.Table(os.Stdout, table.Rows); err != nil {
			return err
		}
	}
	for i, finding := range report.Findings() {
		if i == 0 {
			fmt.Println()
		}
		fmt.Println(finding)
	}
	return nil
}

func (f *benchFlags) writePage(report *bench.Report) error {
	if f.HTML == "" {
		return nil
	}
	file, err := os.Create(f.HTML)
	if err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return errors.Join(report.WriteHTML(file), file.Close())
}
