// Package datum converts between WGS-84 and the shifted coordinates of Chinese
// maps: GCJ-02 (Amap, Tencent) and BD-09 (Baidu).
//
// The mainland, Hong Kong and Macao are shifted, and in BD-09 Taiwan too.
// Everywhere else the three datums are the same.
package datum

import (
	"fmt"
	"math"
	"strings"

	"lbs/grid"
)

// Datum is a way to give coordinates to a place.
type Datum int

// The datums.
const (
	WGS84 Datum = iota
	GCJ02
	BD09
)

var names = [...]string{WGS84: "wgs84", GCJ02: "gcj02", BD09: "bd09"}

func (d Datum) String() string { return names[d] }

// Parse reads a datum's name in any case, with or without its hyphen. No name means WGS-84.
func Parse(name string) (Datum, error) {
	plain := strings.ToLower(strings.ReplaceAll(name, "-", ""))
	for d, known := range names {
		if plain == known || plain == "" {
			return Datum(d), nil
		}
	}
	return 0, fmt.Errorf("%q is not wgs84, gcj02 or bd09", name)
}

// UnmarshalText is Parse for flags and configuration.
func (d *Datum) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// taiwan holds its islands, and none of Japan's or the Philippines'.
var taiwan = grid.Box{South: 21.8, North: 25.7, West: 119.3, East: 122.2}

// shifts reports whether d moves a place.
func (d Datum) shifts(lat, lon float64) bool {
	if d == BD09 && taiwan.South <= lat && lat <= taiwan.North && taiwan.West <= lon && lon <= taiwan.East {
		return true
	}
	return d != WGS84 && china().contains(lat, lon)
}

// FromWGS84 returns the coordinates that d gives to p.
func (d Datum) FromWGS84(p grid.Point) grid.Point {
	if !d.shifts(p.Lat(), p.Lon()) {
		return p
	}
	return grid.MustPoint(d.shift(p.Lat(), p.Lon()))
}

// ToWGS84 undoes FromWGS84, to a tenth of a millimetre.
func (d Datum) ToWGS84(p grid.Point) grid.Point {
	if d == WGS84 || !isNearChina(p.Lat(), p.Lon()) {
		return p
	}
	// The shift changes slowly, so each step gains about two digits.
	lat, lon := p.Lat(), p.Lon()
	for range 6 {
		shiftedLat, shiftedLon := d.shift(lat, lon)
		lat, lon = lat+p.Lat()-shiftedLat, lon+p.Lon()-shiftedLon
	}
	if !d.shifts(lat, lon) {
		return p
	}
	return grid.MustPoint(lat, lon)
}

func (d Datum) shift(lat, lon float64) (shiftedLat, shiftedLon float64) {
	lat, lon = shiftGCJ02(lat, lon)
	if d == BD09 {
		return shiftBD09(lat, lon)
	}
	return lat, lon
}

// shiftGCJ02 moves a point by a polynomial and some waves, in metres on the
// Krasovsky ellipsoid.
func shiftGCJ02(lat, lon float64) (shiftedLat, shiftedLon float64) {
	const (
		semiMajorAxis       = 6378245.0
		eccentricitySquared = 0.006693421622965943
	)
	x, y := lon-105, lat-35
	wave := func(amplitude, at, halfPeriod float64) float64 {
		return amplitude * 2 / 3 * math.Sin(math.Pi*at/halfPeriod)
	}
	ripple := wave(20, x, 1.0/6) + wave(20, x, 0.5)
	north := -100 + 2*x + 3*y + 0.2*y*y + 0.1*x*y + 0.2*math.Sqrt(math.Abs(x)) +
		ripple + wave(20, y, 1) + wave(40, y, 3) + wave(160, y, 12) + wave(320, y, 30)
	east := 300 + x + 2*y + 0.1*x*x + 0.1*x*y + 0.1*math.Sqrt(math.Abs(x)) +
		ripple + wave(20, x, 1) + wave(40, x, 3) + wave(150, x, 12) + wave(300, x, 30)

	sin, cos := math.Sincos(lat * math.Pi / 180)
	flattening := 1 - eccentricitySquared*sin*sin
	primeVertical := semiMajorAxis / math.Sqrt(flattening)
	meridional := primeVertical * (1 - eccentricitySquared) / flattening
	return lat + north/meridional*180/math.Pi, lon + east/(primeVertical*cos)*180/math.Pi
}

// shiftBD09 perturbs GCJ-02 coordinates in polar form.
func shiftBD09(lat, lon float64) (shiftedLat, shiftedLon float64) {
	const frequency = math.Pi * 3000 / 180
	radius := math.Hypot(lon, lat) + 0.00002*math.Sin(lat*frequency)
	sin, cos := math.Sincos(math.Atan2(lat, lon) + 0.000003*math.Cos(lon*frequency))
	return radius*sin + 0.006, radius*cos + 0.0065
}
