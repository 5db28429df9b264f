package servecmd

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"lbs/api"
)

// lastSpansPatience is how long a server that stops waits for the collector.
const lastSpansPatience = 3 * time.Second

type traceFlags struct {
	OTLP string `name:"otlp" placeholder:"URL" help:"Send OpenTelemetry traces to this collector's HTTP port, as in http://localhost:4318. The OTEL_ variables apply too."`
}

// trace turns tracing on if there is a collector. stop sends the last spans.
func (f *traceFlags) trace(ctx context.Context, config *api.Config) (stop func(), err error) {
	byEnvironment := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
	disabled := os.Getenv("OTEL_SDK_DISABLED") == "true" || os.Getenv("OTEL_TRACES_EXPORTER") == "none"
	var options []otlptracehttp.Option
	switch {
	case f.OTLP != "":
		collector, err := url.Parse(f.OTLP)
		if err != nil || collector.Host == "" {
			return nil, fmt.Errorf("--otlp %s is not a URL such as http://localhost:4318", f.OTLP)
		}
		if len(collector.Path) <= len("/") {
			collector.Path = "/v1/traces"
		}
		options = append(options, otlptracehttp.WithEndpointURL(collector.String()))
	case disabled || !byEnvironment:
		return func() {}, nil
	}
	exporter, err := otlptracehttp.New(ctx, options...)
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "lbs")), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	report := func(err error) { slog.Warn("cannot send traces", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(report))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	config.Traces = provider
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSpansPatience)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			report(err)
		}
	}, nil
}
