package format

import (
	"archive/zip"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// magicBytes is how much of a file's start tells its format.
const magicBytes = 1024

const (
	toGeoJSON = "ogr2ogr -f GeoJSON -t_srs EPSG:4326 places.geojson FILE"
	osmExport = "osmium export --add-unique-id=type_id -o places.geojson FILE"
	// xmlRoot passes a byte-order mark, a declaration and comments.
	xmlRoot = `(?s)^\x{feff}?\s*(<[?!].*?>\s*)*<(\w+:)?`
)

// foreignFormats are those that lbs knows and does not read.
var foreignFormats = []struct {
	start         *regexp.Regexp
	name, command string
}{
	{regexp.MustCompile(`^\x00\x00\x27\x0a`), "a Shapefile", toGeoJSON},
	{regexp.MustCompile(`(?s)^SQLite format 3\x00.*(GPKG|GP1[01])`), "a GeoPackage", toGeoJSON + " LAYER"},
	{regexp.MustCompile(`^SQLite format 3\x00`), "an SQLite database", "sqlite3 -header -csv FILE 'SELECT * FROM places' > places.csv"},
	{regexp.MustCompile(`^fgb\x03`), "FlatGeobuf", toGeoJSON},
	{regexp.MustCompile(`(?s)^\x00\x00\x00.\x0a\x09OSMHeader`), "OpenStreetMap's PBF (.osm.pbf)", osmExport},
	{regexp.MustCompile(xmlRoot + `osm\b`), "OpenStreetMap's XML", osmExport},
	{regexp.MustCompile(xmlRoot + `kml\b`), "KML", toGeoJSON},
	{regexp.MustCompile(xmlRoot + `gpx\b`), "GPX", toGeoJSON + " waypoints"},
	{regexp.MustCompile(xmlRoot + `FeatureCollection\b`), "GML", toGeoJSON},
	{regexp.MustCompile(`^\s*\{\s*"type"\s*:\s*"Topology"`), "TopoJSON", toGeoJSON},
}

func errForeign(name, command string) error {
	return fmt.Errorf("this is %s, which lbs does not read: convert it first, as in %s", name, command)
}

// refuseForeign names a format that would otherwise fail as text with no header.
func refuseForeign(start []byte) error {
	if strings.HasPrefix(string(start), "\xd0\xcf\x11\xe0") {
		return errors.New("this is an old .xls workbook, or one with a password: save it as a plain .xlsx")
	}
	for _, foreign := range foreignFormats {
		if foreign.start.Match(start) {
			return errForeign(foreign.name, foreign.command)
		}
	}
	return nil
}

func refuseForeignArchive(archive *zip.Reader) error {
	for _, part := range archive.File {
		switch strings.ToLower(path.Ext(part.Name)) {
		case ".shp":
			return errForeign("a zipped Shapefile", strings.Replace(toGeoJSON, "FILE", "/vsizip/FILE", 1))
		case ".kml":
			return errForeign("KMZ, or zipped KML", toGeoJSON)
		}
	}
	return nil
}
