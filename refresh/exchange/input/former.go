package input

import (
	"regexp"
	"slices"

	"lbs/grid"
	"lbs/index/resource"
)

// Stores that began in format 1, and their events, hold ids that were made up from
// the name and the position by a shorter list of headings. This file repeats that
// choice of columns, so that a re-import finds those places. It must never change.

// Former is what format 1 made a row's id from.
type Former struct {
	Name     string
	Position grid.Point
	// It kept these columns, which are now the id and the name, as attributes. Either may be empty.
	IDColumn, NameColumn string
}

var (
	formerVocabulary = func() vocabulary {
		v := vocabulary{}
		v.add(fieldID, 0, "id resource_id poi_id place_id venue_id business_id 编号 资源id 资源编号 编码 uid osm_id")
		v.add(fieldName, 0, "name title poi_name place_name 名称 名字 店名 资源名称 poi名称 酒店名称 景点名称 商户名称 门店名称 名稱")
		v.add(fieldLat, 0, "lat latitude latitude_deg lat_deg 纬度 緯度 wgs84_lat lat_wgs84 wgs84纬度 y point_y")
		v.add(fieldLon, 0, "lon lng longitude long longitude_deg lon_deg 经度 經度 wgs84_lon wgs84_lng lon_wgs84 lng_wgs84 wgs84经度 x point_x")
		v.add(fieldPosition, 0, "position lat_lon lat_lng lat_long lon_lat lng_lat coordinates coordinate coords 坐标 经纬度 座標 wkt geometry geom the_geom location point 位置")
		return v
	}()
	formerHolder = regexp.MustCompile(`(?i)^(location|position|coordinates|coords?|geo|point|center|坐标|位置|biz_ext|business|detail_info)\.`)

	positionFields = []field{fieldLat, fieldLon, fieldPosition}
)

func formerMeaning(column string) meaning {
	if found, ok := formerVocabulary[fold(column)]; ok {
		return found
	}
	if found, ok := formerVocabulary[fold(remark.ReplaceAllString(column, ""))]; ok {
		return meaning{found.field, found.rank + rankRemarked}
	}
	if found := formerVocabulary[fold(formerHolder.ReplaceAllString(column, ""))]; found.field != fieldID {
		return meaning{found.field, found.rank + rankNested}
	}
	return meaning{}
}

// formerLayout returns format 1's columns for an id, a name and a
// position, or nil if they are the same as now.
func (n *naming) formerLayout(now *layout) *layout {
	l := newLayout(now.names)
	for f := range n.mapped {
		l.barred[f] = true
	}
	for column, name := range now.names {
		h := n.heading(name)
		mapped := slices.ContainsFunc(h.meanings, func(m meaning) bool { return m.rank <= rankMapped })
		if !mapped {
			l.offer(h.former, column)
			continue
		}
		for _, m := range h.meanings {
			l.offer(m, column)
		}
	}
	l.choosePosition()
	if !l.hasPosition() { // the file was read with Options.Map, or not at all
		for _, f := range positionFields {
			l.columns[f] = now.columns[f]
		}
	}
	if l.sharesColumns(now, fieldID, fieldName) && l.sharesColumns(now, positionFields...) {
		return nil
	}
	l.columns[fieldAttributes] = now.columns[fieldAttributes] // which decides whether text is trimmed
	return l
}

func (l *layout) sharesColumns(other *layout, fields ...field) bool {
	return !slices.ContainsFunc(fields, func(f field) bool { return l.columns[f] != other.columns[f] })
}

// former returns nil for a row that format 1 gave the id that it has now.
func (r *row) former(res *resource.Resource) *Former {
	now, then := r.layout, r.layout.former
	if then == nil || r.options.Source != "" {
		return nil
	}
	// Reading it the old way must teach the columns' conventions nothing, and warn of nothing.
	old := row{values: r.values, layout: then, options: r.options, scouting: true}
	if old.text(fieldID) != "" {
		return nil
	}
	former := &Former{Name: old.text(fieldName), Position: res.Position}
	if !then.sharesColumns(now, positionFields...) {
		old.conventions = new(*r.conventions)
		old.report = new(Report)
		if position, placed, err := old.position(); placed && err == nil {
			former.Position = position
		}
	}
	if now.has(fieldID) {
		former.IDColumn = r.column(fieldID)
	}
	if now.has(fieldName) && !then.sharesColumns(now, fieldName) {
		former.NameColumn = r.column(fieldName)
	}
	return former
}
