package spelling

import (
	"regexp"
	"strings"
)

// Axis is what a hemisphere's letter says that an angle measures.
type Axis uint8

// The axes.
const (
	EitherAxis Axis = iota
	Latitude
	Longitude
)

var (
	hemispheres = []struct {
		name string
		axis Axis
		sign float64
	}{
		{"N", Latitude, 1}, {"S", Latitude, -1}, {"E", Longitude, 1}, {"W", Longitude, -1},
		{"北纬", Latitude, 1}, {"南纬", Latitude, -1}, {"东经", Longitude, 1}, {"西经", Longitude, -1},
	}
	sexagesimal = regexp.MustCompile(`^([-+]?)([\d.]+) *(?:[°º度] *(?:([\d.]+) *['分] *(?:([\d.]+) *(?:"|''|秒))?)?)?$`)
)

// Angle reads 31.23, 31,23, 31.23°N or 31°13'48"N as degrees. An angle has no
// thousands, so a comma is always its decimal mark.
func Angle(text string) (degrees float64, axis Axis, ok bool) {
	if degrees, ok = Plain(text); ok {
		return degrees, EitherAxis, true
	}
	text = strings.Replace(narrow(text), ",", ".", 1)
	if degrees, ok = Plain(text); ok {
		return degrees, EitherAxis, true
	}
	text, sign := strings.ToUpper(text), 1.0
	for _, h := range hemispheres {
		if rest := strings.TrimSuffix(strings.TrimPrefix(text, h.name), h.name); rest != text {
			text, axis, sign = strings.TrimSpace(rest), h.axis, h.sign
			break
		}
	}
	parts := sexagesimal.FindStringSubmatch(text)
	if parts == nil || parts[1] == "-" && axis != EitherAxis {
		return 0, axis, false
	}
	if parts[1] == "-" {
		sign = -1
	}
	for i, perDegree := range []float64{1, 60, 3600} {
		if part := parts[2+i]; part != "" {
			value, ok := Plain(part)
			if !ok || i > 0 && value > 60 {
				return 0, axis, false
			}
			degrees += value / perDegree
		}
	}
	return sign * degrees, axis, true
}

// Pair splits two angles that are written together, in brackets or not.
func Pair(text string) (first, second string, ok bool) {
	text = strings.Trim(narrow(text), "()[] ")
	if strings.HasPrefix(text, `"`) { // a JSON array of strings
		text = strings.ReplaceAll(text, `"`, "")
	}
	for _, separator := range [...]string{";", "|", ", ", ",", " "} {
		if strings.Count(text, separator) == 1 {
			first, second, _ = strings.Cut(text, separator)
			return strings.TrimSpace(first), strings.TrimSpace(second), true
		}
	}
	if parts := strings.Fields(text); len(parts) == 2 {
		return parts[0], parts[1], true
	}
	return "", "", false
}
