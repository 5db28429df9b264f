package geometry

import "testing"

func TestMissingCommaIsNotTakenForAHeight(t *testing.T) {
	for _, text := range []string{"POLYGON((0 0, 1 0 1 1, 0 1, 0 0))", "LINESTRING(0 0 1 0, 1 1, 2 2)"} {
		if whole, err := Parse(text); err == nil {
			t.Errorf("%s is read as %v", text, whole)
		}
	}
	if _, err := Parse("GEOMETRYCOLLECTION(POINT Z (1 2 3), LINESTRING(0 0, 1 1))"); err != nil {
		t.Error(err)
	}
}

// Damaged geometry is an error, never a panic.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"POINT Z (1 2 3)", "GEOMETRYCOLLECTION(POINT(1 2),LINESTRING(0 0,1 1))", "MULTIPOLYGON(((0 0,1 0,1 1,0 0)))", "MULTIPOINT((1 2),(3 4))", "MULTILINESTRING((179 0,-179 1))",
		"0101000020E6100000000000000000F03F0000000000000040",
		"0103000000010000000100000000000000000000000000000000000000",
		`{"type":"GeometryCollection","geometries":[{"type":"Polygon","coordinates":[[[0,0],[1,1],[1,0],[0,1],[0,0]]]}]}`,
	} {
		if _, err := CentreOfText(seed); err != nil {
			f.Errorf("%s: %v", seed, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, err := Parse(text)
		if err != nil {
			return
		}
		var parts Parts
		parts.Add(whole)
		empty := len(parts.Points)+len(parts.Lines)+len(parts.Polygons) == 0
		if centre, err := Centre(whole); err == nil && empty {
			t.Fatalf("a geometry with no parts has the centre %v", centre)
		}
	})
}
