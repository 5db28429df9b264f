package gate

import (
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	"lbs/api/access"
	"lbs/api/lbsv1"
)

// rule says who may call a method, over gRPC and JSON alike.
type rule struct {
	role access.Role
	// lasting marks a stream that is mostly idle. It counts as a stream, not as a call in flight.
	lasting bool
}

// rules has every method. One that is missing is refused to everybody. What an
// app key may say within a request is in confine.go.
var rules = map[string]rule{
	grpc_health_v1.Health_Check_FullMethodName: {role: access.Anyone},
	grpc_health_v1.Health_List_FullMethodName:  {role: access.Anyone},
	grpc_health_v1.Health_Watch_FullMethodName: {role: access.Anyone, lasting: true},

	grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName:      {role: access.App, lasting: true},
	grpc_reflection_v1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: {role: access.App, lasting: true},

	lbsv1.Search_Nearby_FullMethodName:      {role: access.App},
	lbsv1.Search_Count_FullMethodName:       {role: access.App},
	lbsv1.Search_Clusters_FullMethodName:    {role: access.App},
	lbsv1.Search_BatchNearby_FullMethodName: {role: access.App},
	lbsv1.Search_Suggest_FullMethodName:     {role: access.App},
	lbsv1.Search_GetCell_FullMethodName:     {role: access.Backend},

	lbsv1.Tracking_Track_FullMethodName: {role: access.App, lasting: true},

	lbsv1.People_RecordEvents_FullMethodName:         {role: access.App},
	lbsv1.People_Recommend_FullMethodName:            {role: access.Backend},
	lbsv1.People_GetDemand_FullMethodName:            {role: access.Backend},
	lbsv1.People_ImportEvents_FullMethodName:         {role: access.Admin},
	lbsv1.People_GetIdentity_FullMethodName:          {role: access.Admin},
	lbsv1.People_ListIdentities_FullMethodName:       {role: access.Admin},
	lbsv1.People_ListSharedIds_FullMethodName:        {role: access.Admin},
	lbsv1.People_CutLink_FullMethodName:              {role: access.Admin},
	lbsv1.People_ListSessions_FullMethodName:         {role: access.Admin},
	lbsv1.People_GetProfile_FullMethodName:           {role: access.Admin},
	lbsv1.People_Evaluate_FullMethodName:             {role: access.Admin},
	lbsv1.People_ErasePerson_FullMethodName:          {role: access.Admin},
	lbsv1.People_UpdatePeopleSettings_FullMethodName: {role: access.Admin},

	lbsv1.Reports_GetReport_FullMethodName:       {role: access.Backend},
	lbsv1.Reports_ExportQueries_FullMethodName:   {role: access.Admin},
	lbsv1.Watermarks_GetWatermark_FullMethodName: {role: access.Admin},
	lbsv1.Watermarks_SetWatermark_FullMethodName: {role: access.Admin},

	lbsv1.Backups_DumpStore_FullMethodName:    {role: access.Admin},
	lbsv1.Backups_CheckStore_FullMethodName:   {role: access.Admin},
	lbsv1.Backups_ExportEvents_FullMethodName: {role: access.Admin},

	lbsv1.Catalogue_GetCalendar_FullMethodName:    {role: access.App},
	lbsv1.Catalogue_SetCalendar_FullMethodName:    {role: access.Writer},
	lbsv1.Catalogue_Reserve_FullMethodName:        {role: access.Writer},
	lbsv1.Catalogue_Release_FullMethodName:        {role: access.Writer},
	lbsv1.Catalogue_ImportCalendar_FullMethodName: {role: access.Writer},
	lbsv1.Catalogue_ExportCalendar_FullMethodName: {role: access.Admin},

	lbsv1.Moving_MoveResources_FullMethodName: {role: access.Writer},
	lbsv1.Moving_StreamMoves_FullMethodName:   {role: access.Writer, lasting: true},

	lbsv1.Fences_UpsertFences_FullMethodName:   {role: access.Writer},
	lbsv1.Fences_ListFences_FullMethodName:     {role: access.Writer},
	lbsv1.Fences_DeleteFences_FullMethodName:   {role: access.Writer},
	lbsv1.Fences_ListCrossings_FullMethodName:  {role: access.Backend},
	lbsv1.Fences_WatchCrossings_FullMethodName: {role: access.Backend, lasting: true},

	lbsv1.Catalogue_UpdateCatalogueSettings_FullMethodName: {role: access.Admin},

	lbsv1.Catalogue_ListJoins_FullMethodName:     {role: access.Admin},
	lbsv1.Catalogue_JoinResources_FullMethodName: {role: access.Admin},
	lbsv1.Catalogue_PartResources_FullMethodName: {role: access.Admin},

	lbsv1.Catalogue_BatchGetResources_FullMethodName: {role: access.App},
	lbsv1.Catalogue_UpdateResources_FullMethodName:   {role: access.Writer},

	lbsv1.Catalogue_GetResource_FullMethodName:     {role: access.App},
	lbsv1.Catalogue_GetStatus_FullMethodName:       {role: access.Backend},
	lbsv1.Catalogue_UpsertResources_FullMethodName: {role: access.Writer},
	lbsv1.Catalogue_SetAvailability_FullMethodName: {role: access.Writer},
	lbsv1.Catalogue_ListSoldOut_FullMethodName:     {role: access.Writer},
	lbsv1.Catalogue_DeleteResources_FullMethodName: {role: access.Writer},
	lbsv1.Catalogue_ImportResources_FullMethodName: {role: access.Writer},
	lbsv1.Catalogue_ExportResources_FullMethodName: {role: access.Admin},
	lbsv1.Catalogue_ListImports_FullMethodName:     {role: access.Admin},
	lbsv1.Catalogue_UndoImport_FullMethodName:      {role: access.Admin},
	lbsv1.Catalogue_Refresh_FullMethodName:         {role: access.Admin},
}
