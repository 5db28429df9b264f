package geometry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// likeWGS84 has the EPSG codes of WGS-84, and of the national systems whose
// degrees lie within about two metres of it.
var likeWGS84 = []string{
	"4326", "4979", // WGS-84, without and with heights
	"4490",         // China
	"4258", "4171", // Europe, France
	"4619",                         // Sweden
	"4269", "4152", "6318", "4617", // North America
	"4674",         // South America
	"4283", "7844", // Australia
	"4167",         // New Zealand
	"4612", "6668", // Japan since 2000
	"4737", // Korea
	"3824", // Taiwan
}

var (
	// epsgCode finds the code in EPSG:4326, urn:ogc:def:crs:EPSG::4326, …/EPSG/0/4326, or the end of WKT.
	epsgCode = regexp.MustCompile(`(?i)(?:epsg|srid)[\W\d]*?(\d+)\W*$`)
	// wgs84Name is how WGS-84 in degrees goes without a code.
	wgs84Name = regexp.MustCompile(`(?i)CRS:?84h?\W*$|^(GEOG(CS|CRS)\["(GCS_)?)?WGS[ _-]?(19)?84("|$)`)
)

// CheckCRS refuses a coordinate reference system whose positions are not
// WGS-84's. No name, or code 0, is no claim.
func CheckCRS(name string) error {
	if name == "" || wgs84Name.MatchString(name) {
		return nil
	}
	declared, from := fmt.Sprintf("%.60q", name), ""
	if code := epsgCode.FindStringSubmatch(name); code != nil {
		if code[1] == "0" || slices.Contains(likeWGS84, code[1]) {
			return nil
		}
		declared = "EPSG:" + code[1]
		from = "-s_srs " + declared + " "
	}
	return fmt.Errorf("the positions are declared to be in %s, not WGS-84: "+
		"convert them with GDAL, as in ogr2ogr -f GeoJSON %s-t_srs EPSG:4326 places.geojson FILE", declared, from)
}

// CRSName returns the name of the system that some JSON describes: a string,
// GeoJSON's crs, Esri's spatialReference, or PROJJSON.
func CRSName(description []byte) string {
	var name string
	if len(description) == 0 || json.Unmarshal(description, &name) == nil {
		return name
	}
	var crs struct {
		Name, WKT        string
		WKID, LatestWKID json.Number
		Properties       struct {
			Name, Href string
			Code       json.Number
		}
		ID struct {
			Authority string
			Code      json.RawMessage
		}
	}
	if json.Unmarshal(description, &crs) != nil {
		return string(description)
	}
	if code := cmp.Or(crs.LatestWKID, crs.WKID, crs.Properties.Code); code != "" {
		return "EPSG:" + code.String()
	}
	if crs.ID.Authority != "" {
		return crs.ID.Authority + ":" + strings.Trim(string(crs.ID.Code), `"`)
	}
	return cmp.Or(crs.Properties.Name, crs.Properties.Href, crs.Name, crs.WKT)
}
