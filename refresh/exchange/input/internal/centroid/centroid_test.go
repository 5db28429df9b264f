package centroid

import "testing"

// Damaged geometry is an error, never a panic.
func FuzzFromText(f *testing.F) {
	for _, seed := range []string{
		"POINT Z (1 2 3)", "MULTIPOLYGON(((0 0,1 0,1 1,0 0)))", "MULTIPOINT((1 2),(3 4))", "MULTILINESTRING((179 0,-179 1))",
		"0101000020E6100000000000000000F03F0000000000000040",
		"0103000000010000000100000000000000000000000000000000000000",
		`{"type":"GeometryCollection","geometries":[{"type":"Polygon","coordinates":[[[0,0],[1,1],[1,0],[0,1],[0,0]]]}]}`,
	} {
		if _, ok, err := FromText(seed); !ok || err != nil {
			f.Errorf("%s: %v, %v", seed, ok, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, ok, err := FromText(text); !ok && err != nil {
			t.Fatalf("text that is no geometry gave %v", err)
		}
	})
}
