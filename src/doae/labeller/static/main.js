// The labelling page. Each part watches the store and keeps its own piece of the page up to date.

import { startReportingFailures } from "./api.js";
import { startKeyboard } from "./keyboard.js";
import { startLoading } from "./loading.js";
import { startFigure } from "./media/figure.js";
import { startMediaPane } from "./media/pane.js";
import { startPlayback } from "./media/playback.js";
import { startVideo } from "./media/video.js";
import { startBanner } from "./panels/banner.js";
import { startClasses } from "./panels/classes.js";
import { startFinish } from "./panels/finish.js";
import { startHeader } from "./panels/header.js";
import { startPrompt } from "./panels/prompt.js";
import { startRecordings } from "./panels/recordings.js";
import { startScore } from "./panels/score.js";
import { startStates } from "./panels/states.js";
import { startToolbars } from "./panels/toolbars.js";
import { startSaving } from "./saving.js";
import { startSelecting } from "./selecting.js";
import { startAxis } from "./timeline/axis.js";
import { startLanes } from "./timeline/lanes.js";
import { startMarks } from "./timeline/marks.js";
import { startOverview } from "./timeline/overview.js";
import { startPointer } from "./timeline/pointer.js";
import { startRows } from "./timeline/rows.js";
import { startSignals } from "./timeline/signals.js";

startReportingFailures();
startLoading();
startSaving();
startSelecting();
startKeyboard();

startHeader();
startBanner();
startRecordings();
startToolbars();
startPrompt();
startClasses();
startScore();
startStates();
startFinish();

startMediaPane();
startPlayback();
startVideo();
startFigure();

startLanes();
startOverview();
startAxis();
startRows();
startSignals();
startMarks();
startPointer();
