from pear_blossom_perception.detection import maps
from pear_blossom_perception.detection.model_file import load_model
from pear_blossom_perception.evaluation.grad_cam import grad_cam
from pear_blossom_perception.networks.catalogue import network_of


def test_each_classs_heat_lies_on_its_own_flowers(model_name, row_camera):
    model = load_model(model_name)
    frame, labels = row_camera.labelled_frame(1.5)
    network = network_of(model.info.architecture, model.info.shape, model.weights)
    heats = grad_cam(network, frame[:1056], model.info.threshold)
    x, y = ((labels.boxes[:, :2] + labels.boxes[:, 2:]) / 2 / maps.STRIDE).astype(int).T
    for kind, heat in enumerate(heats):
        on_flowers = heat[y.clip(max=len(heat) - 1), x]
        own, other = on_flowers[labels.classes == kind], on_flowers[labels.classes != kind]
        assert own.mean() > max(other.mean(), 3 * heat.mean())
