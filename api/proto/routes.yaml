# The JSON routes, which the server reads and the OpenAPI document is made from. A streaming call has none.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: lbs.v1.Search.Nearby
      get: /v1/nearby
      additional_bindings:
        - post: /v1/nearby
          body: "*"
    - selector: lbs.v1.Search.BatchNearby
      post: /v1/nearby:batch
      body: "*"
    - selector: lbs.v1.Search.Count
      get: /v1/count
      additional_bindings:
        - post: /v1/count
          body: "*"
    - selector: lbs.v1.Search.Clusters
      get: /v1/clusters
      additional_bindings:
        - post: /v1/clusters
          body: "*"
    - selector: lbs.v1.Search.Suggest
      get: /v1/suggest
    - selector: lbs.v1.Search.GetCell
      get: /v1/cell
    - selector: lbs.v1.Catalogue.UpsertResources
      post: /v1/resources:upsert
      body: "*"
    - selector: lbs.v1.Catalogue.UpdateResources
      post: /v1/resources:update
      body: "*"
    - selector: lbs.v1.Fences.UpsertFences
      post: /v1/fences:upsert
      body: "*"
    - selector: lbs.v1.Fences.ListFences
      get: /v1/fences
    - selector: lbs.v1.Fences.DeleteFences
      post: /v1/fences:delete
      body: "*"
    - selector: lbs.v1.Fences.ListCrossings
      get: /v1/crossings
    - selector: lbs.v1.Moving.MoveResources
      post: /v1/resources:move
      body: "*"
    - selector: lbs.v1.Catalogue.BatchGetResources
      post: /v1/resources:batchGet
      body: "*"
    - selector: lbs.v1.Catalogue.SetAvailability
      post: /v1/resources:setAvailability
      body: "*"
    - selector: lbs.v1.Catalogue.ListSoldOut
      get: /v1/resources:soldOut
    - selector: lbs.v1.Catalogue.SetCalendar
      post: /v1/resources:setCalendar
      body: "*"
    - selector: lbs.v1.Catalogue.Reserve
      post: /v1/resources:reserve
      body: "*"
    - selector: lbs.v1.Catalogue.Release
      post: /v1/resources:release
      body: "*"
    - selector: lbs.v1.Catalogue.GetCalendar
      get: /v1/resources:getCalendar
    - selector: lbs.v1.Catalogue.DeleteResources
      post: /v1/resources:delete
      body: "*"
    - selector: lbs.v1.Catalogue.GetResource
      get: /v1/resources:get
    - selector: lbs.v1.Catalogue.ListImports
      get: /v1/imports
    - selector: lbs.v1.Catalogue.UndoImport
      post: /v1/imports:undo
      body: "*"
    - selector: lbs.v1.Catalogue.ListJoins
      get: /v1/joins
    - selector: lbs.v1.Catalogue.JoinResources
      post: /v1/resources:join
      body: "*"
    - selector: lbs.v1.Catalogue.PartResources
      post: /v1/resources:part
      body: "*"
    - selector: lbs.v1.Catalogue.Refresh
      post: /v1/refresh
      body: "*"
    - selector: lbs.v1.Catalogue.UpdateCatalogueSettings
      post: /v1/resources:settings
      body: "*"
    - selector: lbs.v1.Catalogue.GetStatus
      get: /v1/status
    - selector: lbs.v1.People.RecordEvents
      post: /v1/events
      body: "*"
    - selector: lbs.v1.People.Recommend
      post: /v1/recommend
      body: "*"
    - selector: lbs.v1.People.GetIdentity
      get: /v1/people:identity
    - selector: lbs.v1.People.ListSharedIds
      get: /v1/people:sharedIds
    - selector: lbs.v1.People.CutLink
      post: /v1/people:cut
      body: "*"
    - selector: lbs.v1.People.GetProfile
      get: /v1/people:profile
    - selector: lbs.v1.People.ErasePerson
      post: /v1/people:erase
      body: "*"
    - selector: lbs.v1.People.UpdatePeopleSettings
      post: /v1/people:settings
      body: "*"
    - selector: lbs.v1.People.Evaluate
      post: /v1/people:evaluate
      body: "*"
    - selector: lbs.v1.People.GetDemand
      get: /v1/demand
    - selector: lbs.v1.Reports.GetReport
      get: /v1/report
