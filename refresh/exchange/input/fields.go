package input

import (
	"slices"
	"strings"

	"lbs/internal/hours"
	"lbs/internal/layout/record"
)

// field is something that a column can hold.
type field uint8

const (
	noField field = iota
	fieldID
	fieldName
	fieldCategory
	fieldLat
	fieldLon
	fieldPosition
	fieldArea
	fieldReach
	fieldRating
	fieldRatingCount
	fieldPrice
	fieldTags
	fieldAvailable
	fieldExpiresAt
	fieldAttributes
	fieldHours
	fieldClosed
	fieldTime
	fieldDate
	fieldUserID
	fieldSessionID
	fieldDeviceID
	fieldCookieID
	fieldOpenID
	fieldCustomerID
	fieldResourceID
	fieldPage
	fieldType
	fieldAmount
	fieldEventID
	fieldRequestID
	fieldDimension
	fieldLabel
	fieldWeight
	fieldUnits
	fieldRoom
	fieldMaxGuests
	fieldMinNights
	fieldAccuracy
	fieldTTL
	fieldCountry
	fieldRegion
	// firstSpare and those after it are for the rows of record.Table that have no other heading than their name.
	firstSpare
	fieldCount = firstSpare + 8
)

// stored pairs a field of the reader with the row of record.Table that it fills.
type stored struct {
	field field
	*record.Field
}

var storedFields = func() (all []stored) {
	spare := firstSpare
	for _, row := range record.Table {
		if row.Derived {
			continue
		}
		f := spare
		if at := slices.IndexFunc(headings[:], func(list string) bool { return ownName(list) == row.Name }); at >= 0 {
			f = field(at)
		} else {
			headings[spare] = row.Name
			spare++
		}
		all = append(all, stored{f, &row})
	}
	return all
}()

// headings lists each field's own name and then its other ones, the surest
// first. Those after a | are a last resort.
var headings = [fieldCount]string{
	fieldID:          "id resource_id poi_id place_id venue_id business_id 编号 资源id 资源编号 编码 uid osm_id",
	fieldName:        "name title poi_name place_name 名称 名字 店名 资源名称 poi名称 酒店名称 景点名称 商户名称 门店名称 名稱 names.primary " + nameWords,
	fieldCategory:    "category 类别 分类 类型 類別 | type kind class fclass",
	fieldLat:         "lat latitude latitude_deg lat_deg wgs84_lat lat_wgs84 wgs84纬度 " + latitudeWords + " | y point_y breite",
	fieldLon:         "lon lng longitude long longitude_deg lon_deg wgs84_lon wgs84_lng lon_wgs84 lng_wgs84 wgs84经度 " + longitudeWords + " | x point_x länge",
	fieldPosition:    "position " + positionWords + " | location point 位置",
	fieldArea:        "area",
	fieldReach:       "reach_m",
	fieldRating:      "rating 评分 評分 overall_rating avg_rating score",
	fieldRatingCount: "rating_count review_count ratings_count reviews_count user_ratings_total comment_num 评论数 评价数 点评数 评分人数 | reviews",
	fieldPrice:       "price 价格 價格 人均 人均消费 人均价格 均价 票价 cost",
	fieldTags:        "tags 标签 標籤 tag",
	fieldAvailable:   "available is_available 可用 是否可用",
	fieldExpiresAt:   "expires_at expires expiry expire_time 过期时间 到期时间 失效时间",
	fieldAttributes:  "attributes",
	fieldHours:       hours.Attribute,
	fieldClosed:      "date_closed",
	fieldTime:        "time timestamp event_time datetime ts 时间 时间戳 访问时间 事件时间 msec time_iso8601 time_local utc_time visit_time created_at create_time | event_timestamp utc_timestamp",
	fieldDate:        "date 日期 dt day",
	fieldUserID:      "user_id 用户id 用户编号 uid user 用户 | remote_user",
	fieldSessionID:   "session_id 会话id 会话 session sid jsessionid phpsessid",
	fieldDeviceID:    "device_id 设备id 设备号 设备编号 imei idfa oaid",
	fieldCookieID:    "cookie_id cookie uid_got cookie_uid cookie_uuid | anonymous_id visitor_id user_pseudo_id domain_userid 匿名id 访客id",
	fieldOpenID:      "open_id 微信openid",
	fieldCustomerID:  "customer_id 客户id 客户编号 会员id 会员号",
	fieldResourceID:  "resource_id 资源id 资源编号 poi_id place_id venue_id item_id",
	fieldPage:        "page 页面 url page_url path uri request_uri | page_path page_location",
	fieldType:        "type event_type 事件类型 行为类型 类型 行为 action event",
	fieldAmount:      "amount 金额 订单金额 消费金额",
	fieldEventID:     "event_id 事件id",
	fieldRequestID:   "request_id 请求id",
	fieldDimension:   "dimension 维度 标签维度 标签主题 theme",
	fieldLabel:       "label tag 标签 标签名 标签名称 tag_name label_name tag_id label_id",
	fieldUnits:       "units units_left rooms_left rooms_available available_rooms available_units inventory stock allotment rooms quantity 库存 房量 剩余房量 可售房量 剩余房间数 余量 剩余",
	fieldRoom: "room room_type_id room_id room_type_code room_code inv_type_code 房型id 房型编号 房型代码 房型编码 " +
		"room_type room_type_name room_name room_category unit_type 房型 房型名称 房间类型 客房类型 房間類型 部屋タイプ zimmertyp zimmerkategorie",
	fieldMaxGuests: "max_guests maximum_guests max_occupancy maximum_occupancy max_persons max_people max_pax accommodates sleeps person_capacity " +
		"最大入住人数 最多入住人数 可住人数 可入住人数 最多可住 定員 | max_adults guests 入住人数",
	fieldMinNights: "min_nights minimum_nights min_stay minimum_stay min_los minimum_length_of_stay min_length_of_stay min_stay_arrival " +
		"最少入住晚数 最少入住天数 最短入住天数 最小入住天数 最少连住 最少连住天数 最少连住晚数 起订晚数 起住天数 最低宿泊数 mindestaufenthalt",
	fieldAccuracy: "accuracy_m accuracy horizontal_accuracy 精度 定位精度",
	fieldTTL:      "ttl_s ttl",
	fieldCountry:  "country country_code 国家 国家代码",
	fieldRegion:   "region region_code state 地区",
	fieldWeight:   "weight 权重 标签权重 tag_weight score",
}

// The words of the main languages, which are also understood as part of a heading.
const (
	nameWords = "名称 名稱 名前 이름 명칭 상호명 nom nombre nome naam navn namn nimi nazwa název név denumire denominazione bezeichnung " +
		"название наименование назва όνομα ad adı isim nama tên ชื่อ الاسم اسم नाम שם"
	latitudeWords = "纬度 緯度 위도 breitengrad latitud latitudine breedtegraad breddegrad leveysaste szerokość_geograficzna " + //nolint:misspell // Italian
		"широта enlem lintang vĩ_độ ละติจูด خط_العرض अक्षांश"
	longitudeWords = "经度 經度 経度 경도 längengrad laengengrad longitud longitudine lengtegraad længdegrad lengdegrad pituusaste długość_geograficzna " +
		"долгота довгота boylam bujur kinh_độ ลองจิจูด خط_الطول देशांतर"
	positionWords = "lat_lon lat_lng lat_long lon_lat lng_lat long_lat latitude_longitude longitude_latitude coordinates coordinate coords " +
		"坐标 经纬度 座標 經緯度 緯度経度 wkt geometry geom the_geom wkb_geometry geolocation geo_point_2d geo_point georeference geocoded_column " +
		"koordinaten coordonnées coordenadas coordinaten координаты 좌표"
	idWords = "id identifier identifiant 编号 編號 编码 番号"
)

// hints are headings that say more than their field holds, or something near it.
// Such a column fills a field that has no better one, and stays an attribute too.
var hints = [fieldCount]string{
	fieldName: "display_name full_name name_en name_zh name_cn english_name chinese_name 中文名 中文名称 英文名称 official_name " +
		"dba facility establishment venue hotel restaurant 酒店 景点 施設",
	fieldCategory: "primary_type categories.primary taxonomy.primary basic_category primary_category main_category categories types " +
		"kategorie catégorie categoría категория カテゴリ カテゴリー 카테고리",
	fieldRating:      "aggregate_rating average_rating rating_value",
	fieldRatingCount: "user_rating_count number_of_reviews num_reviews n_reviews rating_signals dp_count",
	fieldHours: "opentime2 opentime_week 营业时间 營業時間 开放时间 開放時間 営業時間 영업시간 운영시간 öffnungszeiten horaires horario " +
		"business_hours shop_hours store_hours open_hours working_hours operating_hours hours_of_operation opening_times hours.display hours " +
		"opening_hours.weekday_text regularOpeningHours.weekdayDescriptions weekday_text opening_time open_time opentime_today",
	fieldClosed: "permanently_closed is_closed business_status operating_status",
	fieldType:   "btype op_type act_type",
}

func (f field) String() string { return ownName(headings[f]) }

func ownName(headings string) string {
	name, _, _ := strings.Cut(headings, " ")
	return name
}

// isAttribute is true of a field that a resource has only as an attribute.
func (f field) isAttribute() bool { return f == fieldHours || f == fieldClosed }
