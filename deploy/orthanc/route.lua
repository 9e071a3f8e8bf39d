-- Pushes the radiographs of each stable study to cxrdraft, which decides what is a frontal chest.
-- In front of a PACS that speaks only DIMSE, it first fetches the patient's earlier films and
-- reports from that PACS, and passes cxrdraft's reports on to it.
--
-- Notes in a study's metadata outlive a restart, which Orthanc's jobs do not. CxrdraftPushed lists
-- the images of the last push, CxrdraftJob names its job until that has succeeded, and
-- CxrdraftUnsent lists the reports that the PACS has not yet taken.

local RADIOGRAPHY = { CR = true, DX = true }
local NOTES = { KO = true }  -- a rejection note withdraws a film
local RETRIED_STUDIES = 500
local PACS = os.getenv('PACS_AET') ~= '' and os.getenv('PACS_AET')
local SEARCHED_STUDIES = 20
local FETCHED_STUDIES = 3

local function get(path)
  return ParseJson(RestApiGet(path) or '{}')
end

-- Nil if it fails.
local function post(path, request)
  local ran, answer = pcall(RestApiPost, path, DumpJson(request, true))
  return ran and answer and ParseJson(answer) or nil
end

local function metadata(studyId)
  return '/studies/' .. studyId .. '/metadata'
end

local function instancesOf(studyId, modalities)
  local instances = {}
  for _, series in ipairs(get('/studies/' .. studyId .. '/series')) do
    if modalities[series.MainDicomTags.Modality] then
      for _, instance in ipairs(series.Instances) do
        table.insert(instances, instance)
      end
    end
  end
  table.sort(instances)
  return instances
end

local function radiographs(studyId)
  local instances = instancesOf(studyId, RADIOGRAPHY)
  if #instances > 0 or get(metadata(studyId) .. '?expand').CxrdraftPushed then
    for _, note in ipairs(instancesOf(studyId, NOTES)) do
      table.insert(instances, note)
    end
  end
  return instances
end

local function push(studyId, instances)
  -- A synchronous push that calls back into Orthanc can deadlock.
  local request = { Resources = instances, Synchronous = false }
  local job = post('/dicom-web/servers/cxrdraft/stow', request) or {}
  RestApiPut(metadata(studyId) .. '/CxrdraftJob', job.ID or 'none')
  RestApiPut(metadata(studyId) .. '/CxrdraftPushed', table.concat(instances, ' '))
end

-- The PACS's answers to a C-FIND.
local function find(level, keys)
  local query = post('/modalities/pacs/query', { Level = level, Query = keys })
  if not query then
    return {}
  end
  local answers = get(query.Path .. '/answers?expand&simplify')
  RestApiDelete(query.Path)
  return answers
end

-- Orthanc's own name for a study or a series, if it has that.
local function held(level, keys)
  return (post('/tools/find', { Level = level, Query = keys }) or {})[1]
end

local function taken(tags)
  return (tags.StudyDate or '') .. (tags.StudyTime or '')
end

-- Fetches an earlier study's reports by C-MOVE, and its films if `withFilms`. False if it has no film.
local function fetch(uid, withFilms)
  local wanted, hasFilm = {}, false
  for _, series in ipairs(find('Series', { StudyInstanceUID = uid, SeriesInstanceUID = '', Modality = '' })) do
    hasFilm = hasFilm or RADIOGRAPHY[series.Modality] or false
    if series.Modality == 'SR' or (withFilms and RADIOGRAPHY[series.Modality]) then
      table.insert(wanted, { StudyInstanceUID = uid, SeriesInstanceUID = series.SeriesInstanceUID })
    end
  end
  if hasFilm and #wanted > 0 then
    post('/modalities/pacs/move', { Level = 'Series', Resources = wanted })
    local studyId = withFilms and held('Study', { StudyInstanceUID = uid })
    if studyId then  -- a prior is not to be drafted
      RestApiPut(metadata(studyId) .. '/CxrdraftPushed', table.concat(radiographs(studyId), ' '))
    end
  end
  return hasFilm
end

-- cxrdraft then finds them in Orthanc, and decides which is this patient's last chest.
local function fetchPriors(studyId)
  local study = get('/studies/' .. studyId)
  local own, patient = study.MainDicomTags, study.PatientMainDicomTags.PatientID or ''
  if patient == '' or patient:find('[*?\\]') then  -- it would match other patients
    return
  end
  local earlier = {}
  for _, other in ipairs(find('Study', { PatientID = patient, StudyInstanceUID = '', StudyDate = '', StudyTime = '' })) do
    if other.StudyInstanceUID ~= own.StudyInstanceUID and taken(other) < taken(own) then
      table.insert(earlier, other)
    end
  end
  table.sort(earlier, function(a, b) return taken(a) > taken(b) end)
  local fetched = 0
  for n = 1, math.min(#earlier, SEARCHED_STUDIES) do
    local uid = earlier[n].StudyInstanceUID
    local isHere = held('Study', { StudyInstanceUID = uid })
    -- One of the same day may be on its way here, to be drafted.
    if (isHere or earlier[n].StudyDate ~= own.StudyDate) and fetch(uid, not isHere) then
      fetched = fetched + 1
      if fetched == FETCHED_STUDIES then
        return
      end
    end
  end
end

-- Sends a study's waiting reports to the PACS by C-STORE, in order. False if that fails.
local function passOn(studyId, unsent)
  for instance in unsent:gmatch('%S+') do
    local isHere = RestApiGet('/instances/' .. instance)
    if isHere and not post('/modalities/pacs/store', { Resources = { instance } }) then
      return false
    end
  end
  RestApiDelete(metadata(studyId) .. '/CxrdraftUnsent')
  return true
end

-- Repeats whatever failed or was forgotten. cxrdraft ignores images that it already has.
local function retry(except)
  local states = {}
  for _, job in ipairs(get('/jobs?expand')) do
    states[job.ID] = job.State
  end
  local since = math.max(0, get('/statistics').CountStudies - RETRIED_STUDIES)
  local newest = string.format('/studies?since=%d&limit=%d', since, RETRIED_STUDIES)
  local pacsAnswers = PACS
  for _, studyId in ipairs(get(newest)) do
    local notes = get(metadata(studyId) .. '?expand')
    if pacsAnswers and notes.CxrdraftUnsent then
      pacsAnswers = passOn(studyId, notes.CxrdraftUnsent) or post('/modalities/pacs/echo', { Timeout = 5 })
    end
    local job = notes.CxrdraftJob
    if job and studyId ~= except then
      if states[job] == 'Success' then
        RestApiDelete(metadata(studyId) .. '/CxrdraftJob')
      elseif states[job] == 'Failure' or states[job] == nil then
        push(studyId, radiographs(studyId))
      end
    end
  end
end

function Initialize()
  if PACS then
    local address = { AET = PACS, Host = os.getenv('PACS_HOST'), Port = os.getenv('PACS_PORT') or '104' }
    RestApiPut('/modalities/pacs', DumpJson(address, true))
  end
end

function OnStoredInstance(instanceId, tags, _, origin)
  if PACS and tags.Manufacturer == 'cxrdraft' and origin.RequestOrigin ~= 'DicomProtocol' then
    local studyId = get('/instances/' .. instanceId .. '/study').ID
    local unsent = (get(metadata(studyId) .. '?expand').CxrdraftUnsent or '') .. ' ' .. instanceId
    RestApiPut(metadata(studyId) .. '/CxrdraftUnsent', unsent)
    passOn(studyId, unsent)
  end
end

function OnStableStudy(studyId)
  -- The SR that comes back makes the study stable again, with no new radiograph.
  local instances = radiographs(studyId)
  local pushed = get(metadata(studyId) .. '?expand').CxrdraftPushed
  if #instances > 0 and table.concat(instances, ' ') ~= pushed then
    if PACS and not pushed then
      fetchPriors(studyId)
    end
    push(studyId, instances)
    retry(studyId)
  else
    retry()
  end
end

-- Called by Orthanc 1.11.1 and later.
function OnHeartBeat()
  retry()
end
