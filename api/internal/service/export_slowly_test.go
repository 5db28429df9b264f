package service_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/bench/synthetic"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func TestAnExportThatIsReadSlowlyOutlastsRefreshes(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	// They must be far more than gRPC and the export read ahead.
	all := slices.Collect(synthetic.NewCountry(1).Resources(8000))
	for i := range all {
		all[i].Name = strings.Repeat("x", 1500)
	}
	modeltest.Import(t, s, all...)
	server := apitest.Start(t, s, api.Config{Refresh: refresh.Options{Grace: -1}})
	catalogue := lbsv1.NewCatalogueClient(server.Dial(t, grpc.WithStaticStreamWindowSize(64<<10)))
	export, err := catalogue.ExportResources(ctx, new(lbsv1.ExportResourcesRequest))
	modeltest.Must(t, err)
	exported := 0
	for parts := 0; ; parts++ {
		part, err := export.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		modeltest.Must(t, err)
		exported += len(part.Resources)
		if parts < 2 {
			_, err := catalogue.Refresh(ctx, &lbsv1.RefreshRequest{Full: true})
			modeltest.Must(t, err)
		}
	}
	if exported != len(all) {
		t.Errorf("%d of %d resources were exported", exported, len(all))
	}
}
